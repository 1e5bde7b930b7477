/* SHA-256, SHA-384 and SHA-512 (FIPS 180-4). Each _final wipes its state. */
#ifndef CURVET_SHA2_H
#define CURVET_SHA2_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  CURVET_SHA256_SIZE = 32,
  CURVET_SHA384_SIZE = 48,
  CURVET_SHA512_SIZE = 64,
};

typedef struct {
  uint32_t chain[8];
  uint64_t length;
  uint8_t block[64];
} curvet_sha256_state;

typedef struct {
  uint64_t chain[8];
  uint64_t length;
  uint8_t block[128];
} curvet_sha512_state;

typedef struct {
  curvet_sha512_state wide;
} curvet_sha384_state;

/* In the one-call forms, `out` may overlap `in`. */
void curvet_sha256(uint8_t out[CURVET_SHA256_SIZE], const uint8_t *in, size_t len);
void curvet_sha256_init(curvet_sha256_state *state);
void curvet_sha256_update(curvet_sha256_state *state, const uint8_t *in, size_t len);
void curvet_sha256_final(uint8_t out[CURVET_SHA256_SIZE], curvet_sha256_state *state);

void curvet_sha384(uint8_t out[CURVET_SHA384_SIZE], const uint8_t *in, size_t len);
void curvet_sha384_init(curvet_sha384_state *state);
void curvet_sha384_update(curvet_sha384_state *state, const uint8_t *in, size_t len);
void curvet_sha384_final(uint8_t out[CURVET_SHA384_SIZE], curvet_sha384_state *state);

void curvet_sha512(uint8_t out[CURVET_SHA512_SIZE], const uint8_t *in, size_t len);
void curvet_sha512_init(curvet_sha512_state *state);
void curvet_sha512_update(curvet_sha512_state *state, const uint8_t *in, size_t len);
void curvet_sha512_final(uint8_t out[CURVET_SHA512_SIZE], curvet_sha512_state *state);

#ifdef __cplusplus
}
#endif
#endif
