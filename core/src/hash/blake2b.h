/* Unkeyed BLAKE2b (RFC 7693), for Argon2. */
#ifndef CURVET_HASH_BLAKE2B_H
#define CURVET_HASH_BLAKE2B_H

#include "base/arch.h"

enum { BLAKE2B_MAX_SIZE = 64 };

typedef struct {
  uint64_t chain[8];
  uint64_t block[16];
  uint64_t length;
  size_t used, out_len;
} blake2b_state;

/* `out_len` is 1 to 64. */
void curvet_blake2b_init(blake2b_state *state, size_t out_len);
void curvet_blake2b_update(blake2b_state *state, const void *in, size_t len);
/* Wipes `state`. */
void curvet_blake2b_final(uint8_t *out, blake2b_state *state);

CURVET_INLINE uint64_t rotate_right64(uint64_t x, int bits) { return x >> bits | x << (64 - bits); }

/* Where the four words of step 0 to 7 of a round are: four columns, then four diagonals. */
static inline size_t blake2b_word(size_t step, size_t row) {
  return 4 * row + (step + step / 4 * row) % 4;
}

#endif
