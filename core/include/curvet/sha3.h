/* SHA3-256, SHAKE128 and SHAKE256 (FIPS 202). */
#ifndef CURVET_SHA3_H
#define CURVET_SHA3_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { CURVET_SHA3_256_SIZE = 32 };

typedef struct {
  uint64_t lanes[25];
  uint8_t rate, position, suffix;
} curvet_shake_state;

typedef struct {
  curvet_shake_state sponge;
} curvet_sha3_256_state;

/* In the one-call forms, `out` may overlap `in`. */
void curvet_sha3_256(uint8_t out[CURVET_SHA3_256_SIZE], const uint8_t *in, size_t len);
void curvet_shake128(uint8_t *out, size_t out_len, const uint8_t *in, size_t len);
void curvet_shake256(uint8_t *out, size_t out_len, const uint8_t *in, size_t len);

void curvet_sha3_256_init(curvet_sha3_256_state *state);
void curvet_sha3_256_update(curvet_sha3_256_state *state, const uint8_t *in, size_t len);
/* Wipes `state`. */
void curvet_sha3_256_final(uint8_t out[CURVET_SHA3_256_SIZE], curvet_sha3_256_state *state);

void curvet_shake128_init(curvet_shake_state *state);
void curvet_shake256_init(curvet_shake_state *state);
/* May not follow a squeeze. */
void curvet_shake_absorb(curvet_shake_state *state, const uint8_t *in, size_t len);
/* The first call ends the input; each later one continues the output. */
void curvet_shake_squeeze(uint8_t *out, size_t len, curvet_shake_state *state);

#ifdef __cplusplus
}
#endif
#endif
