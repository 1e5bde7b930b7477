/* HMAC (RFC 2104) and HKDF (RFC 5869) over SHA-256 and SHA-512.
 *
 * HKDF-Extract is HMAC with the salt as its key. Each _final wipes its state. */
#ifndef CURVET_HMAC_H
#define CURVET_HMAC_H

#include "curvet/sha2.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  curvet_sha256_state inner, outer;
} curvet_hmac_sha256_state;

typedef struct {
  curvet_sha512_state inner, outer;
} curvet_hmac_sha512_state;

/* In the one-call forms, `out` may overlap `key` and `in`. */
void curvet_hmac_sha256(uint8_t out[CURVET_SHA256_SIZE], const uint8_t *key, size_t key_len,
                        const uint8_t *in, size_t len);
void curvet_hmac_sha256_init(curvet_hmac_sha256_state *state, const uint8_t *key, size_t key_len);
void curvet_hmac_sha256_update(curvet_hmac_sha256_state *state, const uint8_t *in, size_t len);
void curvet_hmac_sha256_final(uint8_t out[CURVET_SHA256_SIZE], curvet_hmac_sha256_state *state);

void curvet_hmac_sha512(uint8_t out[CURVET_SHA512_SIZE], const uint8_t *key, size_t key_len,
                        const uint8_t *in, size_t len);
void curvet_hmac_sha512_init(curvet_hmac_sha512_state *state, const uint8_t *key, size_t key_len);
void curvet_hmac_sha512_update(curvet_hmac_sha512_state *state, const uint8_t *in, size_t len);
void curvet_hmac_sha512_final(uint8_t out[CURVET_SHA512_SIZE], curvet_hmac_sha512_state *state);

/* HKDF-Expand. Returns CURVET_BAD_ARGUMENT, and writes nothing, if `out_len` is more than 255
 * digests. It cannot fail otherwise. */
curvet_status curvet_hkdf_sha256_expand(uint8_t *out, size_t out_len,
                                        const uint8_t prk[CURVET_SHA256_SIZE], const uint8_t *info,
                                        size_t info_len);
curvet_status curvet_hkdf_sha512_expand(uint8_t *out, size_t out_len,
                                        const uint8_t prk[CURVET_SHA512_SIZE], const uint8_t *info,
                                        size_t info_len);

#ifdef __cplusplus
}
#endif
#endif
