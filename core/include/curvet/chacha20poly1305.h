/* The ChaCha20-Poly1305 AEAD (RFC 8439). A key must never seal twice with one nonce, and a message
 * must be shorter than 256 GiB. */
#ifndef CURVET_CHACHA20POLY1305_H
#define CURVET_CHACHA20POLY1305_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  CURVET_CHACHA20POLY1305_KEY_SIZE = 32,
  CURVET_CHACHA20POLY1305_NONCE_SIZE = 12,
  CURVET_CHACHA20POLY1305_TAG_SIZE = 16,
};

/* Writes `len` bytes of ciphertext and then the tag. `out` may equal `plaintext`. */
void curvet_chacha20poly1305_seal(uint8_t *out, const uint8_t key[CURVET_CHACHA20POLY1305_KEY_SIZE],
                                  const uint8_t nonce[CURVET_CHACHA20POLY1305_NONCE_SIZE],
                                  const uint8_t *ad, size_t ad_len, const uint8_t *plaintext,
                                  size_t len);

/* `sealed_len` counts the tag, so the plaintext is 16 bytes shorter. `out` may equal `sealed`.
 *
 * Returns CURVET_BAD_TAG, and writes nothing, if the tag is wrong or cut short. Timing reveals
 * that result. */
CURVET_MUST_USE curvet_status curvet_chacha20poly1305_open(
    uint8_t *out, const uint8_t key[CURVET_CHACHA20POLY1305_KEY_SIZE],
    const uint8_t nonce[CURVET_CHACHA20POLY1305_NONCE_SIZE], const uint8_t *ad, size_t ad_len,
    const uint8_t *sealed, size_t sealed_len);

#ifdef __cplusplus
}
#endif
#endif
