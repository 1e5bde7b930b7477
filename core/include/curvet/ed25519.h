/* Ed25519 signing (RFC 8032, section 5.1). */
#ifndef CURVET_ED25519_H
#define CURVET_ED25519_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CURVET_ED25519_SEED_SIZE 32
#define CURVET_ED25519_PUBLIC_KEY_SIZE 32
#define CURVET_ED25519_SIGNATURE_SIZE 64

/* It holds its own public key, since signing under a wrong one would reveal it. */
typedef struct {
  uint8_t opaque[96];
} curvet_ed25519_private_key;

/* Any seed is a key. Constant time in `seed`. */
void curvet_ed25519_private_key_from_seed(curvet_ed25519_private_key *key,
                                          const uint8_t seed[CURVET_ED25519_SEED_SIZE]);

void curvet_ed25519_public_key(uint8_t public_key[CURVET_ED25519_PUBLIC_KEY_SIZE],
                               const curvet_ed25519_private_key *key);

/* Deterministic. `message` is read twice, and must not change meanwhile: two signatures with one
 * nonce reveal the key. `signature` may overlap it.
 * Constant time in `key` and `message`; `message_len` is public. */
void curvet_ed25519_sign(uint8_t signature[CURVET_ED25519_SIGNATURE_SIZE],
                         const curvet_ed25519_private_key *key, const uint8_t *message,
                         size_t message_len);

#ifdef __cplusplus
}
#endif

#endif
