/* G on 128-bit vectors, each of which is one of the specification's registers.
 *
 * One P is a single chain of dependent instructions, too long for a processor to overlap with the
 * next, and engines undo any interleaving in the source. So P is cut into four stages, and each
 * stage sweeps over all eight rows or columns before the next begins. */
#include <wasm_simd128.h>

#include "base/ct.h"
#include "hash/argon2_block.h"
#include "hash/unroll.h"

typedef uint64_t vector __attribute__((vector_size(16), may_alias));

enum { SIDE = 8, STAGES = 4 };

CURVET_INLINE v128_t low_halves(const vector x[2]) {
  return wasm_i32x4_shuffle((v128_t)x[0], (v128_t)x[1], 0, 2, 4, 6);
}

CURVET_INLINE vector rotate_right(vector x, int bits) {
  const v128_t v = (v128_t)x;
  switch (bits) {
    case 16:
      return (vector)wasm_i16x8_shuffle(v, v, 1, 2, 3, 0, 5, 6, 7, 4);
    case 24:
      return (vector)wasm_i8x16_shuffle(v, v, 3, 4, 5, 6, 7, 0, 1, 2, 11, 12, 13, 14, 15, 8, 9, 10);
    case 32:
      return (vector)wasm_i32x4_shuffle(v, v, 1, 0, 3, 2);
    default:
      return (x + x) ^ x >> 63;
  }
}

/* x += y + 2 low32(x) low32(y), then z = (z ^ x) rotated, in each of four words. */
CURVET_INLINE void mix(vector x[2], const vector y[2], vector z[2], int bits) {
  const v128_t low_x = low_halves(x), low_y = low_halves(y);
  const vector product[2] = {(vector)wasm_u64x2_extmul_low_u32x4(low_x, low_y),
                             (vector)wasm_u64x2_extmul_high_u32x4(low_x, low_y)};
  UNROLL
  for (size_t i = 0; i < 2; i++) {
    x[i] = (x[i] + y[i]) + (product[i] + product[i]);
    z[i] = rotate_right(z[i] ^ x[i], bits);
  }
}

/* Rotates four words by one place, toward the first or away from it. */
CURVET_INLINE void turn(vector x[2], bool toward_first) {
  const vector middle = __builtin_shufflevector(x[0], x[1], 1, 2);
  const vector ends = __builtin_shufflevector(x[1], x[0], 1, 2);
  x[0] = toward_first ? middle : ends;
  x[1] = toward_first ? ends : middle;
}

/* Stage 1 ends by lining up the diagonals, and stage 3 by putting them back. */
CURVET_INLINE void run_stage(vector v[SIDE], size_t stage) {
  vector *a = v, *b = v + 2, *c = v + 4, *d = v + 6;
  mix(a, b, d, stage % 2 == 0 ? 32 : 16);
  mix(c, d, b, stage % 2 == 0 ? 24 : 63);
  if (stage % 2 == 0) return;
  const vector first = c[0];
  c[0] = c[1], c[1] = first;
  turn(b, stage == 1);
  turn(d, stage != 1);
}

/* P on each row of `state`, or on each column. The columns' results are XORed into `out`. */
CURVET_INLINE void sweep(vector *out, vector *state, bool columns) {
  const size_t along = columns ? SIDE : 1, across = columns ? 1 : SIDE;
  UNROLL
  for (size_t stage = 0; stage < STAGES; stage++) {
#pragma nounroll
    for (size_t line = 0; line < SIDE; line++) {
      /* The barrier keeps one base address, so that the rest fold into the loads as offsets. */
      const size_t start = ct_barrier32(line * across);
      vector v[SIDE];
      UNROLL
      for (size_t i = 0; i < SIDE; i++) v[i] = (state + start)[i * along];
      run_stage(v, stage);
      UNROLL
      for (size_t i = 0; i < SIDE; i++) {
        if (columns && stage == STAGES - 1) {
          (out + start)[i * along] ^= v[i];
        } else {
          (state + start)[i * along] = v[i];
        }
      }
    }
  }
}

CURVET_INLINE void combine(vector *out, vector *state, const vector *x, const vector *y,
                           bool keep) {
  UNROLL
  for (size_t i = 0; i < SIDE * SIDE; i++) {
    const vector sum = x[i] ^ y[i];
    state[i] = sum;
    out[i] = keep ? out[i] ^ sum : sum;
  }
}

void curvet_argon2_compress_wasm(argon2_block *out, const argon2_block *x, const argon2_block *y,
                                 bool keep, argon2_block *scratch) {
  vector *result = (vector *)out, *state = (vector *)scratch;
  if (keep) {
    combine(result, state, (const vector *)x, (const vector *)y, true);
  } else {
    combine(result, state, (const vector *)x, (const vector *)y, false);
  }
  sweep(result, state, false);
  sweep(result, state, true);
}
