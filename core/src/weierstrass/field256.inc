/* A field as README.md describes one, for a prime of 256 bits that is 3 modulo 4. The including
 * file brings field256.h, the constants of scripts/generators/sec2.py, and two kernels:
 *
 *   fe_mul(r, a, b)               r = a b / R, where b may be any integer of 256 bits.
 *   fe_sqr_run(a, count, times)   squares each of `count` elements `times` times. Neither number is
 *                                 0. The results need only suit fe_mul's b. */
#include "modular/divsteps.h"
#include "modular/montgomery.h"

#define fe_add_lazy fe_add

static inline limb fe_is_zero(const fe *a) { return limbs_is_zero(a->v, FE_LIMBS); }
static inline limb fe_equal(const fe *a, const fe *b) { return limbs_equal(a->v, b->v, FE_LIMBS); }

static inline void fe_move(fe *r, const fe *a, limb mask) {
  limbs_move(r->v, a->v, FE_LIMBS, mask);
}

static inline void fe_add(fe *r, const fe *a, const fe *b) {
  modular_add(r->v, a->v, b->v, PRIME, FE_LIMBS);
}

static inline void fe_sub(fe *r, const fe *a, const fe *b) {
  modular_sub(r->v, a->v, b->v, PRIME, FE_LIMBS);
}

static inline void fe_neg(fe *r, const fe *a) {
  static const fe zero = {{0}};
  fe_sub(r, &zero, a);
}

static inline void fe_neg_if(fe *r, limb mask) {
  fe minus_r;
  fe_neg(&minus_r, r);
  fe_move(r, &minus_r, mask);
}

static inline void fe_half(fe *r, const fe *a) {
  limb even[FE_LIMBS + 1];
  even[FE_LIMBS] = limbs_add_if(even, a->v, PRIME, FE_LIMBS, limb_mask(a->v[0] & 1));
  for (size_t i = 0; i < FE_LIMBS; i++) r->v[i] = even[i] >> 1 | even[i + 1] << (LIMB_BITS - 1);
}

/* k is not 0. */
static inline void fe_scale(fe *r, const fe *a, unsigned k) {
  fe sum = *a;
  unsigned bit = 1;
  while (2 * bit <= k) bit *= 2;
  for (bit /= 2; bit != 0; bit /= 2) {
    fe_add(&sum, &sum, &sum);
    if (k & bit) fe_add(&sum, &sum, a);
  }
  *r = sum;
}

static inline void fe_sqr(fe *r, const fe *a) { fe_mul(r, a, a); }

static inline void fe_mul_add(fe *r, const fe *a, const fe *b, const fe *c, const fe *d) {
  fe cd;
  fe_mul(&cd, c, d);
  fe_mul(r, a, b);
  fe_add(r, r, &cd);
}

static inline void fe_mul_sub(fe *r, const fe *a, const fe *b, const fe *c, const fe *d) {
  fe minus_d;
  fe_neg(&minus_d, d);
  fe_mul_add(r, a, b, c, &minus_d);
}

static inline void fe_mul_add_sqr(fe *r, const fe *a, const fe *b, const fe *e) {
  fe_mul_add(r, a, b, e, e);
}

static inline void fe_invert(fe *r, const fe *a) {
  limb scratch[DIVSTEPS_SCRATCH(FE_BITS)];
  (void)curvet_divsteps_divide(r->v, R2.v, a->v, PRIME, FE_BITS, scratch);
}

static inline limb fe_is_square(const fe *a) {
  limb scratch[DIVSTEPS_SCRATCH(FE_BITS)];
  return ~limb_sign((limb)curvet_divsteps_jacobi(a->v, PRIME, FE_BITS, scratch));
}

/* r[i] = u v (u v^3)^((p - 3) / 4), for one or two elements. If u / v is a square, this is the root
 * that is itself a square; else it is a root of -u / v. r may not overlap u or v. */
static inline void fe_ratio_roots(fe *r, const fe *u, const fe *v, size_t count) {
  enum { STEPS = sizeof ROOT_CHAIN / sizeof ROOT_CHAIN[0] };
  CURVET_ASSERT(count == 1 || count == 2);
  fe powers[STEPS + 1][2];
  for (size_t i = 0; i < count; i++) {
    fe_mul(&r[i], &u[i], &v[i]);
    fe_sqr(&powers[0][i], &v[i]);
    fe_mul(&powers[0][i], &powers[0][i], &r[i]);
  }
  for (size_t step = 0; step < STEPS; step++) {
    fe *next = powers[step + 1];
    const fe *factor = powers[ROOT_CHAIN[step].factor];
    for (size_t i = 0; i < count; i++) next[i] = powers[step][i];
    fe_sqr_run(next, count, ROOT_CHAIN[step].squarings);
    for (size_t i = 0; i < count; i++) fe_mul(&next[i], &factor[i], &next[i]);
  }
  for (size_t i = 0; i < count; i++) fe_mul(&r[i], &r[i], &powers[STEPS][i]);
  curvet_wipe(powers, sizeof powers);
}

static inline void fe_sqrt_ratios(fe *r, limb *is_square, const fe *u, const fe *v, size_t count) {
  fe roots[2], check;
  fe_ratio_roots(roots, u, v, count);
  for (size_t i = 0; i < count; i++) {
    fe_sqr(&check, &roots[i]);
    fe_mul(&check, &check, &v[i]);
    is_square[i] = fe_equal(&check, &u[i]);
    fe_mul(&r[i], &roots[i], &SQRT_MINUS_Z);
    fe_move(&r[i], &roots[i], is_square[i]);
  }
  curvet_wipe(roots, sizeof roots);
}

static inline void fe_to_integer(fe *r, const fe *a) {
  static const fe integer_one = {{1}};
  fe_mul(r, a, &integer_one);
}

static inline limb fe_sgn0(const fe *a) {
  fe integer;
  fe_to_integer(&integer, a);
  return limb_mask(integer.v[0] & 1);
}

/* Reduces a big-endian integer. Returns the mask of its having been below p. */
static inline limb fe_read(fe *r, const uint8_t in[FE_SIZE]) {
  limbs_from_be(r->v, FE_LIMBS, in, FE_SIZE);
  limb canonical = limbs_less(r->v, PRIME, FE_LIMBS);
  fe_mul(r, &R2, r);
  return canonical;
}

static inline void fe_write(uint8_t out[FE_SIZE], const fe *a) {
  fe integer;
  fe_to_integer(&integer, a);
  limbs_to_be(out, FE_SIZE, integer.v);
  curvet_wipe(&integer, sizeof integer);
}

static inline void fe_from_uniform(fe *r, const uint8_t in[FE_UNIFORM_SIZE]) {
  enum { HIGH_SIZE = FE_UNIFORM_SIZE - FE_SIZE };
  fe high;
  limbs_from_be(high.v, FE_LIMBS, in, HIGH_SIZE);
  limbs_from_be(r->v, FE_LIMBS, in + HIGH_SIZE, FE_SIZE);
  fe_mul_add(r, &R2_SHIFTED, &high, &R2, r);
  curvet_wipe(&high, sizeof high);
}
