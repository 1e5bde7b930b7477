#include "curvet/ed25519.h"

#include "curve25519/edwards.h"
#include "curvet/sha2.h"

#define PREFIX_BYTES 32

/* Where each part of a private key starts: the clamped s, the prefix of the nonce's hash, and sB.
 */
enum { KEY_SCALAR = 0, KEY_PREFIX = SCALAR_BYTES, KEY_PUBLIC = KEY_PREFIX + PREFIX_BYTES };
_Static_assert(KEY_PUBLIC + FE_BYTES == sizeof(curvet_ed25519_private_key), "the key's layout");

static void encode_generator_times(uint8_t out[FE_BYTES], const scalar *k) {
  edwards_point point;
  curvet_edwards25519_mulgen(&point, k);
  curvet_edwards25519_encode(out, &point);
  curvet_wipe(&point, sizeof point); /* Its z depends on how k was reached. */
}

/* Ends the hash with `message`, and reads it modulo l. */
static void finish_as_scalar(scalar *r, curvet_sha512_state *hash, const uint8_t *message,
                             size_t message_len) {
  uint8_t digest[CURVET_SHA512_SIZE];
  curvet_sha512_update(hash, message, message_len);
  curvet_sha512_final(digest, hash);
  curvet_scalar25519_from_wide(r, digest);
  curvet_wipe(digest, sizeof digest);
}

void curvet_ed25519_private_key_from_seed(curvet_ed25519_private_key *key,
                                          const uint8_t seed[CURVET_ED25519_SEED_SIZE]) {
  uint8_t *const s_bytes = key->opaque + KEY_SCALAR;
  curvet_sha512(s_bytes, seed, CURVET_ED25519_SEED_SIZE); /* The second half is the prefix. */
  scalar s;
  scalar_from_clamped(&s, s_bytes);
  encode_generator_times(key->opaque + KEY_PUBLIC, &s);
  curvet_scalar25519_to_bytes(s_bytes, &s);
  curvet_wipe(&s, sizeof s);
}

void curvet_ed25519_public_key(uint8_t public_key[CURVET_ED25519_PUBLIC_KEY_SIZE],
                               const curvet_ed25519_private_key *key) {
  for (size_t i = 0; i < FE_BYTES; i++) public_key[i] = key->opaque[KEY_PUBLIC + i];
}

void curvet_ed25519_sign(uint8_t signature[CURVET_ED25519_SIGNATURE_SIZE],
                         const curvet_ed25519_private_key *key, const uint8_t *message,
                         size_t message_len) {
  struct {
    curvet_sha512_state hash;
    scalar r, s, k;
  } secret;
  uint8_t commitment[FE_BYTES];

  curvet_sha512_init(&secret.hash);
  curvet_sha512_update(&secret.hash, key->opaque + KEY_PREFIX, PREFIX_BYTES);
  finish_as_scalar(&secret.r, &secret.hash, message, message_len); /* r = H(prefix, M) */
  encode_generator_times(commitment, &secret.r);                   /* R = rB */

  curvet_sha512_init(&secret.hash);
  curvet_sha512_update(&secret.hash, commitment, FE_BYTES);
  curvet_sha512_update(&secret.hash, key->opaque + KEY_PUBLIC, FE_BYTES);
  finish_as_scalar(&secret.k, &secret.hash, message, message_len); /* k = H(R, A, M) */

  (void)curvet_scalar25519_from_bytes(&secret.s, key->opaque + KEY_SCALAR);
  curvet_scalar25519_mul(&secret.s, &secret.s, &secret.k);
  curvet_scalar25519_add(&secret.s, &secret.s, &secret.r); /* S = r + ks */
  for (size_t i = 0; i < FE_BYTES; i++) signature[i] = commitment[i];
  curvet_scalar25519_to_bytes(signature + FE_BYTES, &secret.s);
  curvet_wipe(&secret, sizeof secret);
}
