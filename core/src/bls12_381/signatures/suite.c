#include "bls12_381/signatures/suite.h"

static const variant VARIANTS[] = {
    [CURVET_BLS_MIN_PK] = {&g1_group, &g2_group, g2_map_sswu, "BLS12381G2_XMD:SHA-256_SSWU_RO_"},
    [CURVET_BLS_MIN_SIG] = {&g2_group, &g1_group, g1_map_sswu, "BLS12381G1_XMD:SHA-256_SSWU_RO_"},
    [CURVET_BLS_MIN_PK_SWIFTEC] = {&g1_group, &g2_group, g2_map_swiftec,
                                   "BLS12381G2_XMD:SHA-256_SWIFTEC_RO_"},
    [CURVET_BLS_MIN_SIG_SWIFTEC] = {&g2_group, &g1_group, g1_map_swiftec,
                                    "BLS12381G1_XMD:SHA-256_SWIFTEC_RO_"},
};

const variant *find_variant(curvet_bls_variant id) {
  return (size_t)id < sizeof VARIANTS / sizeof VARIANTS[0] ? &VARIANTS[id] : NULL;
}

size_t curvet_bls_public_key_size(curvet_bls_variant id) {
  const variant *v = find_variant(id);
  return v ? v->keys->encoded_size : 0;
}

size_t curvet_bls_signature_size(curvet_bls_variant id) {
  const variant *v = find_variant(id);
  return v ? v->signatures->encoded_size : 0;
}

static void use_standard_dst(scheme *s, const char *prefix, const char *suffix) {
  const char *parts[3] = {prefix, s->variant->hash_suite, suffix};
  size_t len = 0;
  for (int i = 0; i < 3; i++) {
    for (const char *c = parts[i]; *c != '\0'; c++) s->standard_dst[len++] = (uint8_t)*c;
  }
  CURVET_ASSERT(len <= STANDARD_DST_MAX);
  s->dst = (curvet_bls_bytes){s->standard_dst, len};
}

bool scheme_for_signatures(scheme *s, const curvet_bls_suite *suite) {
  static const char *const SUFFIXES[] = {
      [CURVET_BLS_BASIC] = "NUL_", [CURVET_BLS_AUG] = "AUG_", [CURVET_BLS_POP] = "POP_"};
  s->variant = find_variant(suite->variant);
  if (!s->variant || (size_t)suite->scheme > CURVET_BLS_POP) return false;
  s->augmented = suite->scheme == CURVET_BLS_AUG;
  if (suite->dst) {
    s->dst = (curvet_bls_bytes){suite->dst, suite->dst_len};
    return suite->dst_len != 0;
  }
  use_standard_dst(s, "BLS_SIG_", SUFFIXES[suite->scheme]);
  return suite->dst_len == 0;
}

bool scheme_for_proofs(scheme *s, curvet_bls_variant id) {
  s->variant = find_variant(id);
  if (!s->variant) return false;
  s->augmented = true; /* a proof signs the public key, followed by nothing */
  use_standard_dst(s, "BLS_POP_", "POP_");
  return true;
}

void map_message(void *r, const scheme *s, const uint8_t *public_key, curvet_bls_bytes message) {
  message_part parts[2] = {{public_key, s->augmented ? s->variant->keys->encoded_size : 0},
                           {message.data, message.len}};
  s->variant->map(r, parts, 2, s->dst.data, s->dst.len);
}

bool read_point_vartime(void *r, const group *g, curvet_bls_bytes bytes) {
  return bytes.len == g->encoded_size && g->decompress(r, bytes.data);
}

bool read_key_vartime(void *r, const variant *v, curvet_bls_bytes bytes) {
  return read_point_vartime(r, v->keys, bytes) && !v->keys->is_identity(r) && v->keys->is_member(r);
}

bool read_signature_vartime(void *r, const variant *v, curvet_bls_bytes bytes) {
  return read_point_vartime(r, v->signatures, bytes) && v->signatures->is_member(r);
}

/* A verifier need not clear the cofactor of a point m that was mapped to the curve of G1. The
 * pairing is bilinear on all of that curve, so e((1 - z) m, key) = e(signature, generator) exactly
 * if e(m, key) = e(signature, generator / (1 - z)), and generator_lines has that division built in.
 */
void set_message(miller_pair *pair, const scheme *s, const uint8_t *public_key,
                 curvet_bls_bytes message) {
  map_message(signature_side(pair, s->variant), s, public_key, message);
  if (!has_keys_in_g2(s->variant)) g2_group.clear_cofactor(&pair->q);
}

void set_minus_generator(miller_pair *pair, const variant *v) {
  if (has_keys_in_g2(v)) {
    pair->lines = generator_lines;
  } else {
    pair->lines = NULL;
    pair->p = g1_generator;
    fp_neg(&pair->p.y, &pair->p.y);
  }
}

bool set_prepared_key(miller_pair *pair, const variant *v, const prepared_key *key) {
  if (key->variant_plus_1 != (uint32_t)(v - VARIANTS) + 1) return false;
  if (has_keys_in_g2(v)) {
    pair->lines = key->lines;
  } else {
    pair->lines = NULL;
    pair->p = key->point.in_g1;
  }
  return true;
}

bool pairings_cancel_vartime(miller_pair *pairs, size_t count) {
  fp12 f;
  miller_loop(&f, pairs, count);
  final_exponentiation(&f, &f);
  return fp12_is_one(&f);
}
