/* Powers modulo a prime of 16 limbs on AVX-512 IFMA. A chain of products stays in twenty digits of
 * 52 bits, with R = 2^1040 and values below 2p. */
#include "modular/x86_64/ifma_product.h"
#include "research/field/back_end.h"

enum { LIMBS = FIELD_IFMA_POWER_LIMBS, DIGITS = 20, VECTORS = 3, WORDS = 8 * VECTORS };

/* In the field that this takes, `p` and `one` are digits. */
IFMA_TARGET static void mul(limb *r, const limb *a, const limb *b, const prime_field *f) {
  vector first[VECTORS], m[VECTORS], m_down[VECTORS], sum[VECTORS + 1], product[VECTORS];
  UNROLLED for (size_t v = 0; v < VECTORS; v++) {
    __builtin_memcpy(&first[v], a + 8 * v, sizeof(vector));
    __builtin_memcpy(&m[v], f->p + 8 * v, sizeof(vector));
    __builtin_memcpy(&m_down[v], f->p + 8 * v + 1, sizeof(vector));
  }
  montgomery_sum(sum, first, b, m, m_down, &f->m0, DIGITS, 1);
  normalize(product, sum, VECTORS, 1);
  UNROLLED for (size_t v = 0; v < VECTORS; v++) {
    __builtin_memcpy(r + 8 * v, &product[v], sizeof(vector));
  }
}

static void square(limb *r, const limb *a, const prime_field *f) { mul(r, a, a, f); }

static void enter(limb *r, const limb *a, const prime_field *f) {
  limb scaled[LIMBS];
  curvet_field_mul_small(scaled, a, 1 << (DIGITS * DIGIT_BITS - LIMBS * LIMB_BITS), f);
  digits_from_limbs(r, 1, scaled, LIMBS);
}

void curvet_field_power_ifma(limb *r, const limb *a, const limb *e, size_t count,
                             const prime_field *f) {
  prime_field in_digits = {.m0 = f->m0, .count = WORDS};
  limb x[WORDS] = {0}, old_one[WORDS] = {0}, lowered[LIMBS];
  digits_from_limbs(in_digits.p, 1, f->p, LIMBS);
  enter(in_digits.one, f->one, f);
  enter(x, a, f);
  const field_group group = {mul, square, WORDS};
  curvet_field_group_power(x, x, e, count, &group, &in_digits);

  digits_from_limbs(old_one, 1, f->one, LIMBS);
  mul(x, x, old_one, &in_digits);
  limbs_from_digits(r, LIMBS, x, 1);
  limb borrow = limbs_sub(lowered, r, f->p, LIMBS);
  field_move(r, lowered, ~limb_mask(borrow), f);
}
