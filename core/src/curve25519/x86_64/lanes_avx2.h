/* Four field elements at once, in ten digits of 26 and 25 bits by turns (Bernstein, "Curve25519:
 * new Diffie-Hellman speed records"). An element has size n if each digit is at most 1.01 n times
 * its radix. A product has size 1, and a difference adds 2. */
#ifndef CURVET_CURVE25519_X86_64_LANES_AVX2_H
#define CURVET_CURVE25519_X86_64_LANES_AVX2_H

#include <immintrin.h>

#include "curve25519/field.h"

typedef limb vector __attribute__((vector_size(32), may_alias));

#define LANES_TARGET CURVET_TARGET_AVX2
#define LANES_INLINE CURVET_INLINE LANES_TARGET

enum { LANES = 4, DIGITS = 10, BIAS = 2 };

CURVET_INLINE int digit_start(int i) { return (51 * i + 1) / 2; }

#include "curve25519/x86_64/lanes.inc"

/* Digit i of lane j is digits[i][j]. */
LANES_INLINE void lanes_from_short_digits(fe_lanes *r, uint32_t digits[10][8]) {
  EACH_DIGIT(i) r->digits[i] = (vector)_mm256_cvtepu32_epi64(*(const __m128i_u *)digits[i]);
}

/* Of the low 32 bits of each. */
LANES_INLINE vector times(vector a, vector b) {
  return (vector)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

LANES_INLINE void carry_from(vector columns[DIGITS], int i) {
  vector carry = columns[i] >> digit_width(i);
  columns[i] &= digit_mask(i);
  if (i == DIGITS - 1) carry += (carry << 1) + (carry << 4);
  columns[(i + 1) % DIGITS] += carry;
}

/* For columns below 2^63. Two chains, each ending one digit into the other. Digits 1 and 6 gain
 * less than 2^17. */
LANES_INLINE void carry_columns(fe_lanes *r, vector columns[DIGITS]) {
  _Pragma("GCC unroll 6") for (int i = 0; i <= DIGITS / 2; i++) {
    carry_from(columns, i);
    carry_from(columns, (i + DIGITS / 2) % DIGITS);
  }
  EACH_DIGIT(i) r->digits[i] = columns[i];
}

/* For a of size 5 and b of size 3: 19 b fits 32 bits, and a column is at most 124.5 * 2^52 times
 * the two sizes, which is below 2^63. r may be a or b. */
static CURVET_NOINLINE LANES_TARGET void lanes_mul(fe_lanes *r, const fe_lanes *a,
                                                   const fe_lanes *b) {
  vector columns[DIGITS], wrapped[DIGITS];
  EACH_DIGIT(j) wrapped[j] = times(b->digits[j], (vector){19, 19, 19, 19});
  EACH_DIGIT(i) {
    /* The barriers keep the columns in registers, and b in memory. */
    __asm__ volatile("" : : "r"(wrapped), "r"(b) : "memory");
    const vector a_i = a->digits[i], doubled = a_i + a_i; /* two odd digits meet a bit too high */
    EACH_DIGIT(j) {
      vector sum = times(i & j & 1 ? doubled : a_i, i + j < DIGITS ? b->digits[j] : wrapped[j]);
      if (i != 0) sum += columns[(i + j) % DIGITS];
      __asm__ volatile("" : "+x"(sum));
      columns[(i + j) % DIGITS] = sum;
    }
  }
  carry_columns(r, columns);
}

/* For a of size 1. Each product of two different digits is made once. r may be a. */
static CURVET_NOINLINE LANES_TARGET __attribute__((unused)) void lanes_square(fe_lanes *r,
                                                                              const fe_lanes *a) {
  vector columns[DIGITS], wrapped[DIGITS];
  EACH_DIGIT(j) {
    if (2 * j >= DIGITS) wrapped[j] = times(a->digits[j], (vector){19, 19, 19, 19});
  }
  EACH_DIGIT(i) {
    __asm__ volatile("" : : "r"(wrapped), "r"(a) : "memory");
    const vector a_i = a->digits[i];
    EACH_DIGIT(j) {
      if (j < i) continue;
      vector sum =
          times(a_i << ((i != j) + (i & j & 1)), i + j < DIGITS ? a->digits[j] : wrapped[j]);
      if (i != 0) sum += columns[(i + j) % DIGITS];
      __asm__ volatile("" : "+x"(sum));
      columns[(i + j) % DIGITS] = sum;
    }
  }
  carry_columns(r, columns);
}

/* In this radix, sums and differences are factors as they are. */
LANES_INLINE void lanes_make_factor(fe_lanes *r) { (void)r; }

#endif
