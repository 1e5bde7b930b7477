/* The kernels in C, for any width. */
#include "modular/montgomery.h"
#include "research/field/back_end.h"
#include "research/field/field2.h"

static void add(limb *r, const limb *a, const limb *b, const prime_field *f) {
  modular_add(r, a, b, f->p, f->count);
}

static void sub(limb *r, const limb *a, const limb *b, const prime_field *f) {
  modular_sub(r, a, b, f->p, f->count);
}

static void add_unreduced(limb *r, const limb *a, const limb *b, const prime_field *f) {
  (void)limbs_add(r, a, b, f->count);
}

/* r += k a. Returns the limb that is carried out. */
CURVET_INLINE limb add_multiple(limb *r, const limb *a, limb k, size_t count) {
  limb high = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) r[i] = limb_mul_add(a[i], k, r[i], &high);
  return high;
}

static void mul_wide(limb *r, const limb *a, const limb *b, const prime_field *f) {
  size_t n = f->count;
  field_set_zero(r, f);
  for (size_t i = 0; i < n; i++) r[n + i] = add_multiple(r + i, a, b[i], n);
}

static void long_product_portable(limb *r, const limb *a, size_t a_count, const limb *b,
                                  size_t b_count) {
  for (size_t i = 0; i < a_count; i++) r[b_count + i] = add_multiple(r + i, b, a[i], b_count);
}

void curvet_field_long_product(limb *r, const limb *a, size_t a_count, const limb *b,
                               size_t b_count) {
  __builtin_memset(r, 0, b_count * sizeof(limb));
  LONG_PRODUCT_KERNEL(r, a, a_count, b, b_count);
}

static void square_wide(limb *r, const limb *a, const prime_field *f) {
  size_t n = f->count;
  field_set_zero(r, f);
  for (size_t i = 0; i < n; i++) r[n + i] = add_multiple(r + 2 * i + 1, a + i + 1, a[i], n - i - 1);
  limb carry = 0, shifted_out = 0;
  for (size_t i = 0; i < n; i++) {
    double_limb diagonal = limb_mul(a[i], a[i]);
    limb low = r[2 * i], high = r[2 * i + 1];
    r[2 * i] = limb_add(low << 1 | shifted_out, (limb)diagonal, &carry);
    r[2 * i + 1] = limb_add(high << 1 | low >> 63, (limb)(diagonal >> LIMB_BITS), &carry);
    shifted_out = high >> 63;
  }
}

/* Where p = -1 modulo 2^64, the quotient q is the limb to be cleared. Adding q p is then to drop
 * that limb and to add q (p + 1), whose low limbs are zero. */
static void reduce(limb *r, const limb *a, const prime_field *f) {
  size_t n = f->count, skip = f->zero_limbs;
  const limb *multiple = skip == 0 ? f->p : f->p_plus_one + skip;
  limb t[2 * FIELD_MAX_LIMBS], top = 0;
  __builtin_memcpy(t, a, 2 * n * sizeof(limb));
  for (size_t i = 0; i < n; i++) {
    limb high = add_multiple(t + i + skip, multiple, t[i] * f->m0, n - skip);
    t[n + i] = limb_add(t[n + i], high, &top);
  }
  modular_reduce_once(r, t + n, top, f->p, n);
}

static void mul(limb *r, const limb *a, const limb *b, const prime_field *f) {
  limb t[2 * FIELD_MAX_LIMBS];
  field_mul_wide(t, a, b, f);
  field_reduce(r, t, f);
}

static void square(limb *r, const limb *a, const prime_field *f) {
  limb t[2 * FIELD_MAX_LIMBS];
  field_square_wide(t, a, f);
  field_reduce(r, t, f);
}

static void wide_add(limb *r, const limb *a, const limb *b, const prime_field *f) {
  size_t n = f->count;
  modular_reduce_once(r + n, r + n, limbs_add(r, a, b, 2 * n), f->p, n);
}

static void wide_sub(limb *r, const limb *a, const limb *b, const prime_field *f) {
  size_t n = f->count;
  (void)limbs_add_if(r + n, r + n, f->p, n, limb_mask(limbs_sub(r, a, b, 2 * n)));
}

/* ---- GF(p^2) ---- */

CURVET_INLINE void on_both_parts(field_binary *op, size_t width, limb *r, const limb *a,
                                 const limb *b, const prime_field *f) {
  op(r, a, b, f);
  op(r + width, a + width, b + width, f);
}

static void add2(limb *r, const limb *a, const limb *b, const prime_field *f) {
  on_both_parts(f->kernels.add, f->count, r, a, b, f);
}

static void sub2(limb *r, const limb *a, const limb *b, const prime_field *f) {
  on_both_parts(f->kernels.sub, f->count, r, a, b, f);
}

static void add2_unreduced(limb *r, const limb *a, const limb *b, const prime_field *f) {
  on_both_parts(f->kernels.add_unreduced, f->count, r, a, b, f);
}

static void wide_add2(limb *r, const limb *a, const limb *b, const prime_field *f) {
  on_both_parts(f->kernels.wide_add, 2 * f->count, r, a, b, f);
}

static void wide_sub2(limb *r, const limb *a, const limb *b, const prime_field *f) {
  on_both_parts(f->kernels.wide_sub, 2 * f->count, r, a, b, f);
}

/* Karatsuba. The product of the sums may pass p R, but neither subtraction from it borrows. */
static void mul2_wide(limb *r, const limb *a, const limb *b, const prime_field *f) {
  size_t n = f->count;
  limb t[2 * FIELD2_MAX_COUNT], *imaginary = r + 2 * n;
  field_add_unreduced(t, a, a + n, f);
  field_add_unreduced(t + n, b, b + n, f);
  field_mul_wide(imaginary, t, t + n, f);
  field_mul_wide(r, a, b, f);
  field_mul_wide(t, a + n, b + n, f);
  field_wide_sub(imaginary, imaginary, r, f);
  field_wide_sub(imaginary, imaginary, t, f);
  field_wide_sub(r, r, t, f);
}

/* (a0 + a1)(a0 - a1) + 2 a0 a1 i: both products are below 2 p^2. */
static void square2_wide(limb *r, const limb *a, const prime_field *f) {
  size_t n = f->count;
  limb sum[FIELD2_MAX_COUNT], difference[FIELD2_MAX_COUNT];
  field_add_unreduced(sum, a, a + n, f);
  field_sub(difference, a, a + n, f);
  field_mul_wide(r, sum, difference, f);
  field_add_unreduced(sum, a, a, f);
  field_mul_wide(r + 2 * n, sum, a + n, f);
}

static void reduce2(limb *r, const limb *a, const prime_field *f) {
  field_reduce(r, a, f);
  field_reduce(r + f->count, a + 2 * f->count, f);
}

static void mul2(limb *r, const limb *a, const limb *b, const prime_field *f) {
  limb t[2 * FIELD2_MAX_LIMBS];
  field2_mul_wide(t, a, b, f);
  field2_reduce(r, t, f);
}

static void square2(limb *r, const limb *a, const prime_field *f) {
  limb t[2 * FIELD2_MAX_LIMBS];
  field2_square_wide(t, a, f);
  field2_reduce(r, t, f);
}

static void mul2_one_plus_i(limb *r, const limb *a, const prime_field *f) {
  limb real[FIELD2_MAX_COUNT];
  field_sub(real, a, a + f->count, f);
  field_add(r + f->count, a, a + f->count, f);
  field_copy(r, real, f);
}

static void wide_mul2_one_plus_i(limb *r, const limb *a, const prime_field *f) {
  size_t width = 2 * f->count;
  limb real[2 * FIELD2_MAX_COUNT];
  field_wide_sub(real, a, a + width, f);
  field_wide_add(r + width, a, a + width, f);
  __builtin_memcpy(r, real, width * sizeof(limb));
}

const field_kernels curvet_field_portable = {
    .add = add,
    .sub = sub,
    .add_unreduced = add_unreduced,
    .mul = mul,
    .mul_wide = mul_wide,
    .wide_add = wide_add,
    .wide_sub = wide_sub,
    .square = square,
    .square_wide = square_wide,
    .reduce = reduce,
    .add2 = add2,
    .sub2 = sub2,
    .add2_unreduced = add2_unreduced,
    .mul2 = mul2,
    .mul2_wide = mul2_wide,
    .wide_add2 = wide_add2,
    .wide_sub2 = wide_sub2,
    .square2 = square2,
    .square2_wide = square2_wide,
    .reduce2 = reduce2,
    .mul2_one_plus_i = mul2_one_plus_i,
    .wide_mul2_one_plus_i = wide_mul2_one_plus_i,
};
