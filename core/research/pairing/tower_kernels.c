/* The arithmetic of each level in terms of the level below. Products stay wide all the way up, so
 * that a multiplication in GF(p^k) has k reductions (Aranha, Karabina, Longa, Gebotys and López,
 * "Faster Explicit Formulas for Computing Pairings over Ordinary Curves"). */
#include "research/pairing/tower_kernels.h"

#include "research/field/field2.h"
#include "research/pairing/back_end.h"

enum { HALF = TOWER_MAX_LIMBS / 2, THIRD = TOWER_MAX_LIMBS / 3 };

static const tower_field *level(const prime_field *base) { return (const tower_field *)base; }

/* ---- Coefficient by coefficient, over GF(p^2) ---- */

CURVET_INLINE void on_each(field_binary *kernel, size_t widening, limb *r, const limb *a,
                           const limb *b, const tower_field *f) {
  const tower_field *quadratic = f->quadratic;
  size_t step = widening * quadratic->limbs, end = widening * f->limbs;
  for (size_t i = 0; i < end; i += step) kernel(r + i, a + i, b + i, &quadratic->base);
}

static void add(limb *r, const limb *a, const limb *b, const prime_field *base) {
  on_each(level(base)->quadratic->kernels.add, 1, r, a, b, level(base));
}

static void sub(limb *r, const limb *a, const limb *b, const prime_field *base) {
  on_each(level(base)->quadratic->kernels.sub, 1, r, a, b, level(base));
}

static void wide_add(limb *r, const limb *a, const limb *b, const prime_field *base) {
  on_each(level(base)->quadratic->kernels.wide_add, 2, r, a, b, level(base));
}

static void wide_sub(limb *r, const limb *a, const limb *b, const prime_field *base) {
  on_each(level(base)->quadratic->kernels.wide_sub, 2, r, a, b, level(base));
}

static void wide_sub_both(limb *r, const limb *a, const limb *b, const prime_field *base) {
  on_each(level(base)->quadratic->kernels.wide_sub_both, 2, r, a, b, level(base));
}

static void reduce(limb *r, const limb *a, const prime_field *base) {
  const tower_field *quadratic = level(base)->quadratic;
  size_t step = quadratic->limbs, end = level(base)->limbs;
  for (size_t i = 0; i < end; i += step) tower_reduce(r + i, a + 2 * i, quadratic);
}

static void wide_sub_twice(limb *r, const limb *a, const limb *b, const prime_field *base) {
  tower_wide_sub(r, r, a, level(base));
  tower_wide_sub(r, r, b, level(base));
}

CURVET_INLINE void triple(field_binary *first, limb *r, const limb *a, const limb *b,
                          const prime_field *base) {
  first(r, a, b, base);
  tower_add(r, r, r, level(base));
  tower_add(r, r, a, level(base));
}

static void triple_add(limb *r, const limb *a, const limb *b, const prime_field *base) {
  triple(level(base)->kernels.add, r, a, b, base);
}

static void triple_sub(limb *r, const limb *a, const limb *b, const prime_field *base) {
  triple(level(base)->kernels.sub, r, a, b, base);
}

/* ---- Multiples of xi ---- */

/* r += (k - 1) b, which turns a + (1 + i) b into a + (k + i) b. */
CURVET_INLINE void add_rest_of_xi(field_binary *sum, limb *r, const limb *b,
                                  const prime_field *base) {
  limb doubled[4 * TOWER_BASE_LIMBS];
  for (unsigned k = level(base)->xi_real - 1; k != 0; k >>= 1) {
    if (k & 1) sum(r, r, b, base);
    if (k > 1) sum(doubled, b, b, base);
    b = doubled;
  }
}

static void add_xi_gaussian(limb *r, const limb *a, const limb *b, const prime_field *base) {
  limb t[2 * TOWER_BASE_LIMBS];
  field2_mul_one_plus_i(t, b, base);
  field2_add(r, a, t, base);
  add_rest_of_xi(base->kernels.add2, r, b, base);
}

static void wide_add_xi_gaussian(limb *r, const limb *a, const limb *b, const prime_field *base) {
  limb t[4 * TOWER_BASE_LIMBS];
  field2_wide_mul_one_plus_i(t, b, base);
  field2_wide_add(r, a, t, base);
  add_rest_of_xi(base->kernels.wide_add2, r, b, base);
}

/* Higher up, xi moves each coefficient up one place, and the last comes round. */
static void add_xi(limb *r, const limb *a, const limb *b, const prime_field *base) {
  const tower_field *f = level(base)->below;
  size_t n = f->limbs, last = level(base)->limbs - n;
  tower_add_xi(r, a, b + last, f);
  for (size_t i = 0; i < last; i += n) tower_add(r + n + i, a + n + i, b + i, f);
}

static void wide_add_xi(limb *r, const limb *a, const limb *b, const prime_field *base) {
  const tower_field *f = level(base)->below;
  size_t n = 2 * f->limbs, last = 2 * level(base)->limbs - n;
  tower_wide_add_xi(r, a, b + last, f);
  for (size_t i = 0; i < last; i += n) tower_wide_add(r + n + i, a + n + i, b + i, f);
}

/* ---- Products ---- */

static void mul(limb *r, const limb *a, const limb *b, const prime_field *base) {
  limb product[2 * TOWER_MAX_LIMBS];
  tower_mul_wide(product, a, b, level(base));
  reduce(r, product, base);
}

static void square(limb *r, const limb *a, const prime_field *base) {
  limb product[2 * TOWER_MAX_LIMBS];
  tower_square_wide(product, a, level(base));
  reduce(r, product, base);
}

/* r = a0 b1 + a1 b0, given a0 b0 and a1 b1. */
CURVET_INLINE void cross_terms(limb *r, const limb *a0, const limb *a1, const limb *b0,
                               const limb *b1, const limb *low, const limb *high,
                               const tower_field *f) {
  limb sums[2 * HALF];
  tower_add_lazy(sums, a0, a1, f);
  tower_add(sums + f->limbs, b0, b1, f);
  tower_mul_wide(r, sums, sums + f->limbs, f);
  tower_wide_sub_both(r, low, high, f);
}

static void mul_wide_quadratic(limb *r, const limb *a, const limb *b, const prime_field *base) {
  const tower_field *f = level(base)->below;
  size_t n = f->limbs;
  limb high[2 * HALF];
  tower_mul_wide(r, a, b, f);
  tower_mul_wide(high, a + n, b + n, f);
  cross_terms(r + 2 * n, a, a + n, b, b + n, r, high, f);
  tower_wide_add_xi(r, r, high, f);
}

static void square_wide_quadratic(limb *r, const limb *a, const prime_field *base) {
  const tower_field *f = level(base)->below;
  size_t n = f->limbs;
  limb sum[HALF], high[2 * HALF];
  tower_add(sum, a, a + n, f);
  tower_square_wide(r, a, f);
  tower_square_wide(high, a + n, f);
  tower_square_wide(r + 2 * n, sum, f);
  tower_wide_sub_both(r + 2 * n, r, high, f);
  tower_wide_add_xi(r, r, high, f);
}

/* Over a cubic level, two products cost less than three squares:
 * a0^2 + xi a1^2 = (a0 + a1)(a0 + xi a1) - (1 + xi) a0 a1. */
static void square_over_cubic(limb *r, const limb *a, const prime_field *base) {
  const tower_field *f = level(base)->below;
  size_t n = f->limbs;
  limb sum[HALF], twisted[HALF], cross[HALF];
  tower_add(sum, a, a + n, f);
  tower_add_xi(twisted, a, a + n, f);
  tower_mul(cross, a, a + n, f);
  tower_mul(sum, sum, twisted, f);
  tower_add_xi(twisted, cross, cross, f);
  tower_add(r + n, cross, cross, f);
  tower_sub(r, sum, twisted, f);
}

static void mul_wide_cubic(limb *r, const limb *a, const limb *b, const prime_field *base) {
  const tower_field *f = level(base)->below;
  size_t n = f->limbs;
  limb scratch[6 * THIRD], *v1 = scratch, *v2 = v1 + 2 * n, *t = v2 + 2 * n;
  limb *r1 = r + 2 * n, *r2 = r1 + 2 * n;
  const limb *a1 = a + n, *a2 = a1 + n, *b1 = b + n, *b2 = b1 + n;
  tower_mul_wide(r, a, b, f);
  tower_mul_wide(v1, a1, b1, f);
  tower_mul_wide(v2, a2, b2, f);
  cross_terms(t, a1, a2, b1, b2, v1, v2, f);
  cross_terms(r1, a, a1, b, b1, r, v1, f);
  cross_terms(r2, a, a2, b, b2, r, v2, f);
  tower_wide_add_xi(r, r, t, f);
  tower_wide_add_xi(r1, r1, v2, f);
  tower_wide_add(r2, r2, v1, f);
}

/* SQR2 of Chung and Hasan, "Asymmetric Squaring Formulae". */
static void square_wide_cubic(limb *r, const limb *a, const prime_field *base) {
  const tower_field *f = level(base)->below;
  size_t n = f->limbs;
  limb t[THIRD], upper[2 * THIRD], top[2 * THIRD], *r1 = r + 2 * n, *r2 = r1 + 2 * n;
  const limb *a1 = a + n, *a2 = a1 + n;
  tower_add_lazy(t, a1, a1, f);
  tower_mul_wide(r1, t, a, f);
  tower_mul_wide(upper, t, a2, f);
  tower_square_wide(r, a, f);
  tower_square_wide(top, a2, f);
  tower_add(t, a, a1, f);
  tower_add(t, t, a2, f);
  tower_square_wide(r2, t, f);
  tower_wide_sub_both(r2, r, r1, f);
  tower_wide_sub_both(r2, upper, top, f); /* a1^2 + 2 a0 a2 */
  tower_wide_add_xi(r, r, upper, f);
  tower_wide_add_xi(r1, r1, top, f);
}

void curvet_tower_choose_kernels(tower_field *f) {
  const field_kernels *k = &f->base.kernels;
  bool lazy = f->base.spare_bits >= 2, cubic = f->arity == 3;
  if (f->degree == 1) {
    f->kernels = (tower_kernels){
        .add = k->add,
        .sub = k->sub,
        .add_lazy = lazy ? k->add_unreduced : k->add,
        .add_xi = k->sub,
        .mul = k->mul,
        .mul_wide = k->mul_wide,
        .wide_add = k->wide_add,
        .wide_sub = k->wide_sub,
        .wide_sub_both = wide_sub_twice,
        .wide_add_xi = k->wide_sub,
        .square = k->square,
        .square_wide = k->square_wide,
        .reduce = k->reduce,
    };
  } else if (f->degree == 2) {
    f->kernels = (tower_kernels){
        .add = k->add2,
        .sub = k->sub2,
        .add_lazy = lazy ? k->add2_unreduced : k->add2,
        .add_xi = add_xi_gaussian,
        .mul = k->mul2,
        .mul_wide = k->mul2_wide,
        .wide_add = k->wide_add2,
        .wide_sub = k->wide_sub2,
        .wide_sub_both = wide_sub_twice,
        .wide_add_xi = wide_add_xi_gaussian,
        .square = k->square2,
        .square_wide = k->square2_wide,
        .reduce = k->reduce2,
    };
  } else {
    f->kernels = (tower_kernels){
        .add = add,
        .sub = sub,
        .add_lazy = add,
        .add_xi = add_xi,
        .mul = mul,
        .mul_wide = cubic ? mul_wide_cubic : mul_wide_quadratic,
        .wide_add = wide_add,
        .wide_sub = wide_sub,
        .wide_sub_both = wide_sub_both,
        .wide_add_xi = wide_add_xi,
        .square = f->below->arity == 3 ? square_over_cubic : square,
        .square_wide = cubic ? square_wide_cubic : square_wide_quadratic,
        .reduce = reduce,
    };
  }
  f->kernels.triple_add = triple_add;
  f->kernels.triple_sub = triple_sub;
  USE_FUSED_KERNELS(f);
}
