/* Self-issuing is an authority of one issuer, which forgets its secret at once. */
#include "protocols/pin/common.h"

curvet_status curvet_pin_issuer_secret(uint8_t secret[CURVET_PIN_SECRET_SIZE],
                                       const uint8_t random[CURVET_PIN_SECRET_RANDOM_SIZE]) {
  pin_scalar s;
  const bool usable = curvet_pin_nonce(&s, random);
  curvet_bls12_381_scalar_encode(secret, &s);
  curvet_wipe(&s, sizeof s);
  return usable ? CURVET_OK : CURVET_BAD_SCALAR;
}

static bool read_secret(pin_scalar *s, const uint8_t secret[CURVET_PIN_SECRET_SIZE]) {
  return pin_ok(curvet_bls12_381_scalar_decode(s, secret)) &&
         !pin_holds(curvet_bls12_381_scalar_is_zero(s));
}

curvet_status curvet_pin_issue_client_share(uint8_t share[CURVET_PIN_TOKEN_SIZE],
                                            const uint8_t secret[CURVET_PIN_SECRET_SIZE],
                                            const curvet_pin_identity *identity) {
  pin_scalar s;
  pin_g1 point;
  if (!curvet_pin_identity_fits(identity)) return pin_output(CURVET_BAD_ARGUMENT, share, G1_SIZE);
  if (!read_secret(&s, secret)) return pin_output(CURVET_BAD_SCALAR, share, G1_SIZE);
  curvet_pin_client_point(&point, identity);
  curvet_bls12_381_g1_mul(&point, &point, &s);
  curvet_bls12_381_g1_encode(share, &point);
  curvet_wipe(&s, sizeof s);
  curvet_wipe(&point, sizeof point);
  return CURVET_OK;
}

curvet_status curvet_pin_issue_server_share(uint8_t share[CURVET_PIN_VERIFIER_SIZE],
                                            const uint8_t secret[CURVET_PIN_SECRET_SIZE],
                                            const uint8_t *realm, size_t realm_len) {
  pin_scalar s;
  pin_g2 point;
  if (!read_secret(&s, secret)) return pin_output(CURVET_BAD_SCALAR, share, G2_SIZE);
  curvet_pin_server_point(&point, realm, realm_len);
  curvet_bls12_381_g2_mul(&point, &point, &s);
  curvet_bls12_381_g2_encode(share, &point);
  curvet_wipe(&s, sizeof s);
  curvet_wipe(&point, sizeof point);
  return CURVET_OK;
}

typedef struct {
  pin_scalar a;
  pin_g1 sum, term;
} token_secrets;

static curvet_status make_token(token_secrets *s, uint8_t token[G1_SIZE], const uint8_t *shares,
                                size_t count, const curvet_pin_identity *identity) {
  for (size_t i = 0; i < count; i++) {
    pin_g1 *share = i == 0 ? &s->sum : &s->term;
    if (!pin_ok(curvet_bls12_381_g1_decode(share, shares + i * G1_SIZE, G1_SIZE))) {
      return CURVET_BAD_POINT;
    }
    if (i > 0) curvet_bls12_381_g1_add(&s->sum, &s->sum, share);
  }
  /* Shares that cancel would leave -aC, which anyone can search. */
  if (pin_holds(curvet_bls12_381_g1_is_identity(&s->sum))) return CURVET_BAD_POINT;
  curvet_pin_client_point(&s->term, identity);
  curvet_bls12_381_g1_mul(&s->term, &s->term, &s->a);
  curvet_bls12_381_g1_neg(&s->term, &s->term);
  curvet_bls12_381_g1_add(&s->sum, &s->sum, &s->term);
  curvet_bls12_381_g1_encode(token, &s->sum);
  return CURVET_OK;
}

curvet_status curvet_pin_token_from_shares(uint8_t token[CURVET_PIN_TOKEN_SIZE],
                                           const uint8_t *shares, size_t count,
                                           const curvet_pin_identity *identity, const uint8_t *pin,
                                           size_t pin_len) {
  token_secrets s;
  curvet_status status = CURVET_BAD_ARGUMENT;
  if (count > 0 && curvet_pin_identity_fits(identity) && curvet_pin_value(&s.a, pin, pin_len)) {
    status = make_token(&s, token, shares, count, identity);
  }
  curvet_wipe(&s, sizeof s);
  return pin_output(status, token, G1_SIZE);
}

curvet_status curvet_pin_self_issue(uint8_t token[CURVET_PIN_TOKEN_SIZE],
                                    uint8_t verifier[CURVET_PIN_VERIFIER_SIZE],
                                    const curvet_pin_identity *identity, const uint8_t *pin,
                                    size_t pin_len,
                                    const uint8_t random[CURVET_PIN_SECRET_RANDOM_SIZE]) {
  struct {
    uint8_t secret[CURVET_PIN_SECRET_SIZE], share[G1_SIZE];
  } s;
  curvet_status status = curvet_pin_issuer_secret(s.secret, random);
  if (status == CURVET_OK) status = curvet_pin_issue_client_share(s.share, s.secret, identity);
  if (status == CURVET_OK) {
    status = curvet_pin_token_from_shares(token, s.share, 1, identity, pin, pin_len);
  }
  if (status == CURVET_OK) {
    status =
        curvet_pin_issue_server_share(verifier, s.secret, identity->realm, identity->realm_len);
  }
  curvet_wipe(&s, sizeof s);
  return pin_output(pin_output(status, token, G1_SIZE), verifier, G2_SIZE);
}

curvet_status curvet_pin_make_record(uint8_t record[CURVET_PIN_RECORD_SIZE], const uint8_t *shares,
                                     size_t count) {
  if (count == 0) return pin_output(CURVET_BAD_ARGUMENT, record, CURVET_PIN_RECORD_SIZE);
  struct {
    pin_g2 sum, share;
  } s;
  bool valid = pin_ok(curvet_bls12_381_g2_decode(&s.sum, shares, G2_SIZE));
  for (size_t i = 1; valid && i < count; i++) {
    valid = pin_ok(curvet_bls12_381_g2_decode(&s.share, shares + i * G2_SIZE, G2_SIZE));
    curvet_bls12_381_g2_add(&s.sum, &s.sum, &s.share);
  }
  valid = valid && !pin_holds(curvet_bls12_381_g2_is_identity(&s.sum));
  curvet_bls12_381_g2_encode_uncompressed(record, &s.sum);
  curvet_wipe(&s, sizeof s);
  return pin_output(valid ? CURVET_OK : CURVET_BAD_POINT, record, CURVET_PIN_RECORD_SIZE);
}
