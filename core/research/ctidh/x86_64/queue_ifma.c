/* Eight sums of products on AVX-512 IFMA: a vector holds the same digit of each.
 *
 * Twenty digits divide by 2^1040, so one factor of each product is scaled by 2^16 on its way in. A
 * word gains fewer than 40 halves of a digit product for each term and for the reduction, and so
 * stays below 2^61. With p below 2^1021, a sum of eight products reduces to below 2p. */
#include "modular/x86_64/ifma_product.h"
#include "research/ctidh/back_end.h"

enum { DIGITS = 20, LIMBS = CTIDH_MAX_LIMBS, SCALE = DIGITS * DIGIT_BITS - LIMBS * LIMB_BITS };

#define EACH(i, count) _Pragma("GCC unroll 20") for (int i = 0; (i) < (count); (i)++)

/* Of eight rows of eight words. Each pass moves one bit of a word's index into its row's. */
IFMA_INLINE void transpose(vector *rows) {
  const vector evens = {0, 2, 4, 6, 8, 10, 12, 14};
  EACH(pass, 3) {
    vector next[8];
    EACH(i, 4) {
      next[i] = pick(rows[2 * i], rows[2 * i + 1], evens);
      next[i + 4] = pick(rows[2 * i], rows[2 * i + 1], evens + 1);
    }
    EACH(i, 8) rows[i] = next[i];
  }
}

/* The digits of eight elements, times 2^scale. Bits above a digit are left: products ignore them.
 */
IFMA_INLINE void load(vector *digits, const limb *const *elements, int scale) {
  vector limbs[LIMBS];
  EACH(i, LIMBS) __builtin_memcpy(&limbs[i], elements[i % 8] + (i & 8), sizeof(vector));
  transpose(limbs);
  transpose(limbs + 8);
  digits[0] = limbs[0] << scale;
  EACH(i, DIGITS - 1) {
    int bit = (i + 1) * DIGIT_BITS - scale, at = bit / LIMB_BITS, shift = bit % LIMB_BITS;
    vector digit = limbs[at] >> shift;
    if (shift + DIGIT_BITS > LIMB_BITS && at + 1 < LIMBS) {
      digit |= limbs[at + 1] << (LIMB_BITS - shift);
    }
    digits[i + 1] = digit;
  }
}

IFMA_INLINE void store(const product_queue *q, const vector *digits) {
  vector limbs[LIMBS] = {0};
  EACH(i, DIGITS) {
    int at = i * DIGIT_BITS / LIMB_BITS, shift = i * DIGIT_BITS % LIMB_BITS;
    limbs[at] |= digits[i] << shift;
    if (shift + DIGIT_BITS > LIMB_BITS && at + 1 < LIMBS) {
      limbs[at + 1] |= digits[i] >> (LIMB_BITS - shift);
    }
  }
  transpose(limbs);
  transpose(limbs + 8);
  for (size_t i = 0; i < q->used; i++) {
    __builtin_memcpy(q->jobs[i].r, &limbs[i], sizeof(vector));
    __builtin_memcpy(q->jobs[i].r + 8, &limbs[i + 8], sizeof(vector));
  }
}

/* Adds a b to the window and slides it up by one digit: takes in `top`, and returns the bottom. */
IFMA_INLINE vector slide(vector *window, const vector *a, vector b, vector top) {
  vector bottom = add_low(window[0], a[0], b);
  EACH(j, DIGITS - 1) window[j] = add_high(add_low(window[j + 1], a[j + 1], b), a[j], b);
  window[DIGITS - 1] = add_high(top, a[DIGITS - 1], b);
  return bottom;
}

/* Adds each job's product number `term` to the 40 words of `sum`. */
IFMA_TARGET static CURVET_NOINLINE void add_term(vector *sum, const product_queue *q, size_t term) {
  const limb *first[QUEUE_LANES], *second[QUEUE_LANES];
  for (size_t i = 0; i < QUEUE_LANES; i++) {
    bool present = i < q->used && term < q->jobs[i].terms;
    first[i] = present ? job_first(&q->jobs[i], term) : curvet_field_zero;
    second[i] = present ? job_second(&q->jobs[i], term) : curvet_field_zero;
  }
  vector a[DIGITS], b[DIGITS], window[DIGITS];
  load(a, first, SCALE);
  load(b, second, 0);
  EACH(j, DIGITS) window[j] = sum[j];
  for (size_t i = 0; i < DIGITS; i++) sum[i] = slide(window, a, b[i], sum[DIGITS + i]);
  EACH(j, DIGITS) sum[DIGITS + j] = window[j];
}

IFMA_TARGET void curvet_queue_run_ifma(const product_queue *q) {
  size_t terms = 0;
  for (size_t i = 0; i < q->used; i++) {
    if (q->jobs[i].terms > terms) terms = q->jobs[i].terms;
  }
  const vector zero = {0};
  vector sum[2 * DIGITS], p[DIGITS], window[DIGITS];
  EACH(j, DIGITS) sum[j] = sum[DIGITS + j] = zero;
  for (size_t term = 0; term < terms; term++) add_term(sum, q, term);

  limb digits[DIGITS];
  digits_from_limbs(digits, 1, q->f->p, LIMBS);
  EACH(j, DIGITS) p[j] = zero + digits[j];
  EACH(j, DIGITS) window[j] = sum[j];
  for (size_t i = 0; i < DIGITS; i++) {
    vector quotient = add_low(zero, window[0], zero + q->f->m0);
    vector carry = slide(window, p, quotient, sum[DIGITS + i]) >> DIGIT_BITS;
    window[0] += carry;
  }

  vector lowered[DIGITS], carry = zero, borrow = zero;
  EACH(j, DIGITS) {
    vector word = window[j] + carry;
    carry = word >> DIGIT_BITS;
    window[j] = word & DIGIT_MASK;
    word = window[j] - p[j] - borrow;
    borrow = word >> (LIMB_BITS - 1);
    lowered[j] = word & DIGIT_MASK;
  }
  uint8_t reduced = where_above(borrow, zero);
  EACH(j, DIGITS) window[j] = select_where(window[j], lowered[j], reduced);
  store(q, window);
}
