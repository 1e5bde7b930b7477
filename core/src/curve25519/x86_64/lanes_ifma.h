/* Eight field elements at once, in five digits of 51 bits. The digits of a factor are below 2^52.
 * Those of a product are below 267 * 2^52 < 2^60.1, so a few sums can share one round of carries.
 */
#ifndef CURVET_CURVE25519_X86_64_LANES_IFMA_H
#define CURVET_CURVE25519_X86_64_LANES_IFMA_H

#include "curve25519/field.h"
#include "modular/x86_64/ifma_vector.h"

#define LANES_TARGET IFMA_TARGET
#define LANES_INLINE IFMA_INLINE

enum { LANES = 8, DIGITS = 5, BIAS = 1 << 10 };

CURVET_INLINE int digit_start(int i) { return 51 * i; }

#include "curve25519/x86_64/lanes.inc"

/* From the digits of lanes_avx2.h: digit i of lane j is digits[i][j]. */
LANES_INLINE void lanes_from_short_digits(fe_lanes *r, uint32_t digits[10][8]) {
  typedef uint32_t words __attribute__((vector_size(32), aligned(4), may_alias));
  const words *pair = (const words *)digits;
  EACH_DIGIT(i) {
    r->digits[i] =
        __builtin_convertvector(pair[0], vector) | __builtin_convertvector(pair[1], vector) << 26;
    pair += 2;
  }
}

/* For two factors. A column has at most 5 low halves and 5 high ones, which count twice because
 * they start at bit 52. r may be a or b. */
LANES_INLINE void lanes_mul(fe_lanes *r, const fe_lanes *a, const fe_lanes *b) {
  vector low[2 * DIGITS], high[2 * DIGITS];
  EACH_DIGIT(i) low[i] = high[i] = low[i + DIGITS] = high[i + DIGITS] = (vector){0};
  EACH_DIGIT(i) {
    EACH_DIGIT(j) {
      low[i + j] = add_low(low[i + j], a->digits[i], b->digits[j]);
      high[i + j + 1] = add_high(high[i + j + 1], a->digits[i], b->digits[j]);
    }
  }
  EACH_DIGIT(i) {
    const vector wrapped = low[i + DIGITS] + (high[i + DIGITS] << 1);
    r->digits[i] = low[i] + ((high[i] + wrapped) << 1) + wrapped + (wrapped << 4);
  }
}

LANES_INLINE void lanes_square(fe_lanes *r, const fe_lanes *a) { lanes_mul(r, a, a); }

/* Takes any digits, and leaves them below 2^51 + 2^18. */
LANES_INLINE void lanes_make_factor(fe_lanes *r) {
  vector carries[DIGITS];
  EACH_DIGIT(i) carries[i] = r->digits[i] >> digit_width(i);
  EACH_DIGIT(i) r->digits[i] &= digit_mask(i);
  EACH_DIGIT(i) {
    if (i != 0) r->digits[i] += carries[i - 1];
  }
  r->digits[0] = add_low(r->digits[0], carries[DIGITS - 1], (vector){0} + 19);
}

#endif
