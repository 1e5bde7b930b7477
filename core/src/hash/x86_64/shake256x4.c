#include "hash/x86_64/shake256x4.h"

#include <immintrin.h>

#include "base/ct.h"
#include "hash/keccak.h"
#include "hash/keccak_constants.h"
#include "hash/unroll.h"

typedef uint64_t lane __attribute__((vector_size(32), may_alias));
#define KECCAK_INLINE CURVET_TARGET_AVX2 CURVET_INLINE

KECCAK_INLINE lane lane_rotate(lane x, int bits) {
  if (bits == 0) return x;
  if (bits % 8 != 0) return x << bits | x >> (64 - bits);
  const uint64_t bytes = 0x0706050403020100;
  const uint64_t low = bytes << bits | bytes >> (64 - bits), high = low + 0x0808080808080808;
  return (lane)_mm256_shuffle_epi8((__m256i)x, (__m256i)(lane){low, high, low, high});
}

#include "hash/keccak.inc"

CURVET_TARGET_AVX2 static void next_block(shake256x4_state *state) {
  keccak_permute((lane *)state->lanes);
  state->position = 0;
}

void curvet_shake256x4_init(shake256x4_state *state) { bytes_fill(state, 0, sizeof *state); }

static void xor_byte(shake256x4_state *state, size_t way, size_t position, uint8_t byte) {
  state->lanes[position / 8][way] ^= (uint64_t)byte << 8 * (position % 8);
}

void curvet_shake256x4_absorb(shake256x4_state *state, const uint8_t *const in[4], size_t len) {
  CURVET_ASSERT(!state->squeezing);
  for (size_t done = 0, step; done < len; done += step) {
    const size_t position = state->position;
    step = position % 8 == 0 && len - done >= 8 ? 8 : 1;
    for (size_t way = 0; way < 4; way++) {
      if (step == 8) {
        state->lanes[position / 8][way] ^= load_le64(in[way] + done);
      } else {
        xor_byte(state, way, position, in[way][done]);
      }
    }
    state->position = position + step;
    if (state->position == SHAKE256_RATE) next_block(state);
  }
}

void curvet_shake256x4_squeeze(uint8_t *const out[4], size_t len, shake256x4_state *state) {
  if (!state->squeezing) {
    for (size_t way = 0; way < 4; way++) {
      xor_byte(state, way, state->position, SHAKE_SUFFIX);
      xor_byte(state, way, SHAKE256_RATE - 1, 0x80);
    }
    state->squeezing = true;
    state->position = SHAKE256_RATE;
  }
  for (size_t done = 0, step; done < len; done += step) {
    if (state->position == SHAKE256_RATE) next_block(state);
    const size_t position = state->position;
    step = position % 8 == 0 && len - done >= 8 ? 8 : 1;
    for (size_t way = 0; way < 4; way++) {
      const uint64_t word = state->lanes[position / 8][way];
      if (step == 8) {
        store_le64(out[way] + done, word);
      } else {
        out[way][done] = (uint8_t)(word >> 8 * (position % 8));
      }
    }
    state->position = position + step;
  }
}
