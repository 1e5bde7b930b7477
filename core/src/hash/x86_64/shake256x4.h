/* Four SHAKE256 computations in step, for batches. Needs CURVET_CPU_AVX2.
 *
 * The calls are those of curvet/sha3.h, with four buffers of one length. Buffers may repeat. */
#ifndef CURVET_HASH_X86_64_SHAKE256X4_H
#define CURVET_HASH_X86_64_SHAKE256X4_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  __attribute__((aligned(32))) uint64_t lanes[25][4];
  size_t position;
  bool squeezing;
} shake256x4_state;

void curvet_shake256x4_init(shake256x4_state *state);
void curvet_shake256x4_absorb(shake256x4_state *state, const uint8_t *const in[4], size_t len);
void curvet_shake256x4_squeeze(uint8_t *const out[4], size_t len, shake256x4_state *state);

#ifdef __cplusplus
}
#endif
#endif
