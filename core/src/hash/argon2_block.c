#include "hash/argon2_block.h"

#include "base/ct.h"
#include "hash/blake2b.h"
#include "hash/unroll.h"

CURVET_INLINE uint64_t multiply_add(uint64_t x, uint64_t y) {
  return x + y + 2 * mul_32x32((uint32_t)x, (uint32_t)y);
}

/* P, on eight pairs of words that lie `stride` words apart. */
CURVET_INLINE void permute(uint64_t *pairs, size_t stride) {
  UNROLL_UNLESS_SMALL
  for (size_t step = 0; step < 8; step++) {
    uint64_t *at[4];
    UNROLL
    for (size_t row = 0; row < 4; row++) {
      at[row] = pairs + blake2b_word(step, row) / 2 * stride + blake2b_word(step, row) % 2;
    }
    uint64_t a = *at[0], b = *at[1], c = *at[2], d = *at[3];
    a = multiply_add(a, b), d = rotate_right64(d ^ a, 32);
    c = multiply_add(c, d), b = rotate_right64(b ^ c, 24);
    a = multiply_add(a, b), d = rotate_right64(d ^ a, 16);
    c = multiply_add(c, d), b = rotate_right64(b ^ c, 63);
    *at[0] = a, *at[1] = b, *at[2] = c, *at[3] = d;
  }
}

void curvet_argon2_compress_portable(argon2_block *out, const argon2_block *x,
                                     const argon2_block *y, bool keep, argon2_block *scratch) {
  for (size_t i = 0; i < ARGON2_BLOCK_WORDS; i++) {
    scratch->word[i] = x->word[i] ^ y->word[i];
    out->word[i] = keep ? out->word[i] ^ scratch->word[i] : scratch->word[i];
  }
  for (size_t row = 0; row < 8; row++) permute(scratch->word + 16 * row, 2);
  for (size_t column = 0; column < 8; column++) permute(scratch->word + 2 * column, 16);
  for (size_t i = 0; i < ARGON2_BLOCK_WORDS; i++) out->word[i] ^= scratch->word[i];
}
