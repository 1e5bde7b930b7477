/* Schnorr signatures: the commitment c = k G, then d = k + e s for the challenge e. */
#include "curve9767/comb.h"
#include "curve9767/keys.h"

CURVET_NOINLINE void hash_to_scalar(curvet_curve9767_scalar *r, message_part label,
                                    const uint8_t *first, const uint8_t *second,
                                    const char *hash_oid, const uint8_t *digest,
                                    size_t digest_len) {
  size_t oid_len = 0;
  while (hash_oid[oid_len] != '\0') oid_len++;
  const message_part parts[] = {
      label,
      {first, 32},
      {second, second == NULL ? 0 : 32},
      {(const uint8_t *)hash_oid, oid_len},
      {(const uint8_t *)":", 1},
      {digest, digest_len},
  };
  uint8_t wide[CURVET_CURVE9767_WIDE_SCALAR_SIZE];
  hash_parts(wide, sizeof wide, parts, sizeof parts / sizeof parts[0]);
  curvet_curve9767_scalar_reduce(r, wide);
  curvet_wipe(wide, sizeof wide);
}

/* `noise` is NULL for a deterministic signature. The paper appends it to the digest; but digests
 * have no fixed length, so the deterministic signature of a longer one would then have the same
 * nonce, and the pair would reveal the key. Hence the separate label. */
static void sign(uint8_t signature[CURVET_CURVE9767_SIGNATURE_SIZE], const private_key *key,
                 const char *hash_oid, const uint8_t *digest, size_t digest_len,
                 const uint8_t *noise) {
  curvet_curve9767_scalar k, d;
  hash_to_scalar(&k, noise == NULL ? LABEL("sign-k") : LABEL("sign-hedged-k"), key->nonce_key,
                 noise, hash_oid, digest, digest_len);
  scalar_avoid_zero(&k);

  curvet_curve9767_point commitment;
  comb_mul(point_out(&commitment), &curvet_curve9767_generator_table, &k);
  curvet_curve9767_point_encode(signature, &commitment);

  hash_to_scalar(&d, LABEL("sign-e"), signature, key->public_key, hash_oid, digest, digest_len);
  curvet_curve9767_scalar_mul(&d, &d, &key->secret);
  curvet_curve9767_scalar_add(&d, &d, &k);
  curvet_curve9767_scalar_encode(signature + CURVET_CURVE9767_POINT_SIZE, &d);
  curvet_wipe(&k, sizeof k);
}

void curvet_curve9767_sign(uint8_t signature[CURVET_CURVE9767_SIGNATURE_SIZE],
                           const curvet_curve9767_private_key *key, const char *hash_oid,
                           const uint8_t *digest, size_t digest_len) {
  sign(signature, key_in(key), hash_oid, digest, digest_len, NULL);
}

void curvet_curve9767_sign_hedged(uint8_t signature[CURVET_CURVE9767_SIGNATURE_SIZE],
                                  const curvet_curve9767_private_key *key, const char *hash_oid,
                                  const uint8_t *digest, size_t digest_len,
                                  const uint8_t noise[CURVET_CURVE9767_SEED_SIZE]) {
  sign(signature, key_in(key), hash_oid, digest, digest_len, noise);
}
