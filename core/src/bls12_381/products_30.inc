/* The functions of products.inc for 32-bit limbs on a machine with 64-bit sums and no carry flag,
 * such as WebAssembly. They work in thirteen digits of 30 bits, so that a column of products needs
 * no carry until its end: 13 * 2^60 + 2^35 < 2^64. Every loop is unrolled, and every shift
 * constant. */
#include "bls12_381/constants/digits.h"

enum { DIGIT_BITS = 30, DIGITS = 13, SPARE_BITS = DIGITS * DIGIT_BITS - 384 };
#define DIGIT_MASK ((UINT64_C(1) << DIGIT_BITS) - 1)

/* d = 2^shift a, for a shift up to SPARE_BITS. */
CURVET_INLINE void to_digits(uint64_t d[DIGITS], const limb a[FP_LIMBS], int shift) {
  d[0] = (uint64_t)a[0] << shift & DIGIT_MASK;
  UNROLLED
  for (int i = 1; i < DIGITS; i++) {
    int bit = DIGIT_BITS * i - shift, at = bit / 32;
    uint64_t window = at + 1 < FP_LIMBS ? a[at] | (uint64_t)a[at + 1] << 32 : a[at];
    d[i] = window >> bit % 32 & DIGIT_MASK;
  }
}

/* Limb i of the integer with digits d. */
CURVET_INLINE limb limb_of_digits(const uint64_t *d, int i) {
  int at = 32 * i / DIGIT_BITS, shift = 32 * i % DIGIT_BITS; /* even, so two digits suffice */
  return (limb)(d[at] >> shift | d[at + 1] << (DIGIT_BITS - shift));
}

/* t = x y. For a square, pass 2x as y: then each product of two different digits is taken once. */
CURVET_INLINE void multiply_digits(uint64_t t[2 * DIGITS], const uint64_t *x, const uint64_t *y,
                                   bool square) {
  uint64_t column = 0;
  UNROLLED
  for (int k = 0; k < 2 * DIGITS; k++) {
    UNROLLED
    for (int i = 0; i < DIGITS; i++) {
      int j = k - i;
      if (j < 0 || j >= DIGITS || (square && i > j)) continue;
      column += x[i] * (square && i == j ? x[j] : y[j]);
    }
    t[k] = column & DIGIT_MASK;
    column >>= DIGIT_BITS;
  }
}

/* r = (t + m p) / 2^390, where t has `count` digits. The result must be below R. */
CURVET_INLINE void reduce_digits(fp *r, const uint64_t *t, int count) {
  uint64_t m[DIGITS], quotient[DIGITS], column = 0;
  UNROLLED
  for (int k = 0; k < 2 * DIGITS; k++) {
    if (k < count) column += t[k];
    UNROLLED
    for (int i = 0; i < DIGITS; i++) {
      if (i < k && k - i < DIGITS) column += m[i] * P_DIGITS[k - i];
    }
    if (k < DIGITS) {
      m[k] = column * DIGIT_FACTOR & DIGIT_MASK;
      column += m[k] * P_DIGITS[0];
    } else {
      quotient[k - DIGITS] = column & DIGIT_MASK;
    }
    column >>= DIGIT_BITS;
  }
  UNROLLED
  for (int i = 0; i < FP_LIMBS; i++) r->v[i] = limb_of_digits(quotient, i);
}

static void wide_product(fp_wide *r, const fp *a, const fp *b) {
  uint64_t x[DIGITS], y[DIGITS], t[2 * DIGITS];
  to_digits(x, a->v, 0);
  to_digits(y, b->v, 0);
  multiply_digits(t, x, y, false);
  UNROLLED
  for (int i = 0; i < 2 * FP_LIMBS; i++) r->v[i] = limb_of_digits(t, i);
}

/* These three scale by 2^SPARE_BITS first, so that dividing by 2^390 divides by R. */

static void divide_by_r(fp *r, const fp_wide *t) {
  uint64_t low[DIGITS];
  fp quotient;
  to_digits(low, t->v, SPARE_BITS);
  reduce_digits(&quotient, low, DIGITS);
  (void)add_limbs(r->v, quotient.v, t->v + FP_LIMBS, FP_LIMBS);
}

static void montgomery_product(fp *r, const fp *a, const fp *b) {
  uint64_t x[DIGITS], y[DIGITS], t[2 * DIGITS];
  to_digits(x, a->v, SPARE_BITS);
  to_digits(y, b->v, 0);
  multiply_digits(t, x, y, false);
  reduce_digits(r, t, 2 * DIGITS);
}

static void montgomery_square(fp *r, const fp *a) {
  uint64_t x[DIGITS], twice[DIGITS], t[2 * DIGITS];
  to_digits(x, a->v, SPARE_BITS / 2);
  UNROLLED
  for (int i = 0; i < DIGITS; i++) twice[i] = 2 * x[i];
  multiply_digits(t, x, twice, true);
  reduce_digits(r, t, 2 * DIGITS);
}
