/* Chooses among the kernels of kernels.S, and lends longer primes the loops that RSA uses. */
#include "modular/x86_64/adx.h"

#include "research/field/back_end.h"

_Static_assert(offsetof(prime_field, p) == 0 && offsetof(prime_field, m0) == 384 &&
                   offsetof(prime_field, p_plus_one) == 392,
               "reduction.s has these offsets");
_Static_assert(sizeof(field_kernels) == 22 * sizeof(field_unary *), "kernels.S lists every kernel");

/* In rising order. A count of 0 ends it. */
extern __attribute__((visibility("hidden"))) const struct {
  size_t count, zero_limbs;
  field_kernels kernels;
} curvet_field_adx[];

/* r = (r + carry R) mod p, for a sum below 2p. */
static void reduce_once(limb *r, limb carry, const prime_field *f) {
  limb lowered[FIELD_MAX_LIMBS];
  limb borrow = curvet_wide_sub(lowered, r, f->p, f->count);
  field_move(r, lowered, ~limb_mask(borrow & ~carry), f);
}

/* r = r + borrow p */
static void raise_if(limb *r, limb borrow, const prime_field *f) {
  limb raised[FIELD_MAX_LIMBS];
  (void)curvet_wide_add(raised, r, f->p, f->count);
  field_move(r, raised, limb_mask(borrow), f);
}

static void long_add(limb *r, const limb *a, const limb *b, const prime_field *f) {
  reduce_once(r, curvet_wide_add(r, a, b, f->count), f);
}

static void long_sub(limb *r, const limb *a, const limb *b, const prime_field *f) {
  raise_if(r, curvet_wide_sub(r, a, b, f->count), f);
}

static void long_mul_wide(limb *r, const limb *a, const limb *b, const prime_field *f) {
  limb scratch[2 * FIELD_MAX_LIMBS];
  curvet_wide_product_adx(r, a, b, f->count, scratch);
}

static void long_square_wide(limb *r, const limb *a, const prime_field *f) {
  curvet_wide_square_adx(r, a, f->count);
}

static void long_reduce(limb *r, const limb *a, const prime_field *f) {
  limb t[2 * FIELD_MAX_LIMBS];
  __builtin_memcpy(t, a, 2 * f->count * sizeof(limb));
  curvet_wide_reduce_adx(r, t, f->p, f->count, f->m0);
  reduce_once(r, 0, f);
}

/* For p = 1 + 2^(64 z) k with z >= 8, in count (count - z) products. The result is (a - q p) / R
 * for q = a / p mod R. With u = q (p - 1), q is the low half of a - u, and each block of q adds
 * only to later blocks of u. */
static void long_reduce_skipping(limb *r, const limb *a, const prime_field *f) {
  size_t n = f->count, z = f->zero_limbs;
  limb u[2 * FIELD_MAX_LIMBS], q[STRIP], borrow = 0;
  field_set_zero(u, f);
  for (size_t at = 0; at < n; at += STRIP) {
#pragma GCC unroll 8
    for (size_t i = 0; i < STRIP; i++) q[i] = limb_sub(a[at + i], u[at + i], &borrow);
    curvet_field_add_strip_adx(u + at + z, q, f->p + z, n - z);
  }
  for (size_t at = n; at < 2 * n; at += STRIP) {
#pragma GCC unroll 8
    for (size_t i = at; i < at + STRIP; i++) r[i - n] = limb_sub(a[i], u[i], &borrow);
  }
  raise_if(r, borrow, f);
}

void curvet_field_long_product_adx(limb *r, const limb *a, size_t a_count, const limb *b,
                                   size_t b_count) {
  for (size_t i = 0; i < a_count; i += STRIP) curvet_field_add_strip_adx(r + i, a + i, b, b_count);
}

void curvet_field_use_adx(prime_field *f) {
  size_t zero_limbs = f->zero_limbs;
  if (f->count % STRIP == 0) {
    bool skips = f->two_adicity / LIMB_BITS >= STRIP && !(f->options & FIELD_PLAIN_REDUCTION);
    f->kernels.add = long_add;
    f->kernels.sub = long_sub;
    f->kernels.mul_wide = long_mul_wide;
    f->kernels.square_wide = long_square_wide;
    f->kernels.reduce = skips ? long_reduce_skipping : long_reduce;
    f->zero_limbs = skips ? f->two_adicity / LIMB_BITS : 0;
  }
  for (size_t i = 0; f->spare_bits > 0 && curvet_field_adx[i].count != 0; i++) {
    if (curvet_field_adx[i].count == f->count && curvet_field_adx[i].zero_limbs <= zero_limbs) {
      f->kernels = curvet_field_adx[i].kernels;
      f->zero_limbs = curvet_field_adx[i].zero_limbs;
    }
  }
}
