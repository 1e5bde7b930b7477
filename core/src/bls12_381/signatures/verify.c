/* One signature under one key. Both pairings share one Miller loop, which also checks the subgroup
 * of whichever of the two lies on the twist. */
#include "base/bytes.h"
#include "bls12_381/signatures/suite.h"

_Static_assert(sizeof(prepared_key) <= sizeof(curvet_bls_prepared_key), "the opaque twin must fit");
_Static_assert(MILLER_AFFINE_PAIRS > 2, "an affine loop cannot take an unchecked point");

/* Fills pairs[1]. A signature on the twist has yet to pass miller_q_is_member. */
static bool set_signature(miller_pair pairs[2], const variant *v, curvet_bls_bytes signature) {
  set_minus_generator(&pairs[1], v);
  return has_keys_in_g2(v) ? read_signature_vartime(&pairs[1].p, v, signature)
                           : read_point_vartime(&pairs[1].q, &g2_group, signature);
}

curvet_status verify_with_key_vartime(miller_pair pairs[2], const scheme *s,
                                      const uint8_t *public_key, curvet_bls_bytes message,
                                      curvet_bls_bytes signature) {
  if (!set_signature(pairs, s->variant, signature)) return CURVET_BAD_SIGNATURE;
  set_message(&pairs[0], s, public_key, message);
  bool valid = pairings_cancel_vartime(pairs, 2) &&
               (has_keys_in_g2(s->variant) || miller_q_is_member(&pairs[1]));
  return valid ? CURVET_OK : CURVET_BAD_SIGNATURE;
}

static curvet_status verify(const scheme *s, curvet_bls_bytes public_key, curvet_bls_bytes message,
                            curvet_bls_bytes signature) {
  const variant *v = s->variant;
  miller_pair pairs[2];
  pairs[0].lines = NULL;
  if (!has_keys_in_g2(v)) {
    if (!read_key_vartime(&pairs[0].p, v, public_key)) return CURVET_BAD_POINT;
    return verify_with_key_vartime(pairs, s, public_key.data, message, signature);
  }

  g2 *key = &pairs[0].q;
  if (!read_point_vartime(key, &g2_group, public_key) || g2_group.is_identity(key)) {
    return CURVET_BAD_POINT;
  }
  curvet_status status = verify_with_key_vartime(pairs, s, public_key.data, message, signature);
  /* After a failure the loop may not have run. */
  limb is_member = status == CURVET_OK ? miller_q_is_member(&pairs[0]) : g2_group.is_member(key);
  return is_member ? status : CURVET_BAD_POINT;
}

curvet_status curvet_bls_verify_vartime(const curvet_bls_suite *suite, curvet_bls_bytes public_key,
                                        curvet_bls_bytes message, curvet_bls_bytes signature) {
  scheme s;
  if (!scheme_for_signatures(&s, suite)) return CURVET_BAD_ARGUMENT;
  return verify(&s, public_key, message, signature);
}

curvet_status curvet_bls_verify_possession_vartime(curvet_bls_variant id,
                                                   curvet_bls_bytes public_key,
                                                   curvet_bls_bytes proof) {
  scheme s;
  if (!scheme_for_proofs(&s, id)) return CURVET_BAD_ARGUMENT;
  return verify(&s, public_key, (curvet_bls_bytes){NULL, 0}, proof);
}

curvet_status curvet_bls_check_public_key_vartime(curvet_bls_variant id,
                                                  curvet_bls_bytes public_key) {
  const variant *v = find_variant(id);
  any_point point;
  if (!v) return CURVET_BAD_ARGUMENT;
  return read_key_vartime(&point, v, public_key) ? CURVET_OK : CURVET_BAD_POINT;
}

curvet_status curvet_bls_prepare_vartime(curvet_bls_prepared_key *key, curvet_bls_variant id,
                                         curvet_bls_bytes public_key) {
  const variant *v = find_variant(id);
  prepared_key *k = (prepared_key *)key;
  bytes_fill(key, 0, sizeof *key);
  if (!v) return CURVET_BAD_ARGUMENT;
  if (!read_key_vartime(&k->point, v, public_key)) return CURVET_BAD_POINT;
  if (has_keys_in_g2(v)) miller_lines(k->lines, &k->point.in_g2);
  bytes_copy(k->encoded, public_key.data, public_key.len);
  k->variant_plus_1 = (uint32_t)id + 1;
  return CURVET_OK;
}

curvet_status curvet_bls_verify_prepared_vartime(const curvet_bls_suite *suite,
                                                 const curvet_bls_prepared_key *key,
                                                 curvet_bls_bytes message,
                                                 curvet_bls_bytes signature) {
  const prepared_key *k = (const prepared_key *)key;
  scheme s;
  miller_pair pairs[2];
  if (!scheme_for_signatures(&s, suite) || !set_prepared_key(&pairs[0], s.variant, k)) {
    return CURVET_BAD_ARGUMENT;
  }
  return verify_with_key_vartime(pairs, &s, k->encoded, message, signature);
}
