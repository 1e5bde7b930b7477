/* Setting up a field, its small operations, and conversions. */
#include "base/bytes.h"
#include "research/field/back_end.h"

/* The least non-residue of a prime is above this with a chance of about 2^-172. */
enum { NON_RESIDUE_BOUND = 1024 };

const limb curvet_field_zero[2 * FIELD_MAX_LIMBS] = {0};

static bool find_root_of_unity(prime_field *f) {
  if (f->two_adicity == 1) {
    field_negate(f->root_of_unity, f->one, f);
    return true;
  }
  limb x[FIELD_MAX_LIMBS], odd_part[FIELD_MAX_LIMBS];
  field_set_one(x, f);
  for (int k = 1; curvet_field_legendre_divsteps(x, f) != -1; k++) {
    if (k == NON_RESIDUE_BOUND) return false;
    field_add(x, x, f->one, f);
  }
  limbs_shift_right(odd_part, f->p, f->count, f->two_adicity);
  curvet_field_power_public(f->root_of_unity, x, odd_part, f->count, f);
  field_copy(x, f->root_of_unity, f);
  for (size_t i = 1; i < f->two_adicity; i++) field_square(x, x, f);
  field_add(x, x, f->one, f);
  return field_is_zero(x, f) != 0;
}

bool curvet_field_init(prime_field *f, const limb *p, size_t count, unsigned options) {
  while (count > 0 && p[count - 1] == 0) count--;
  if (count == 0 || count > FIELD_MAX_LIMBS || p[0] % 2 == 0 || (count == 1 && p[0] == 1)) {
    return false;
  }
  bytes_fill(f, 0, sizeof *f);
  f->count = count;
  f->spare_bits = (size_t)__builtin_clzll(p[count - 1]);
  f->bits = LIMB_BITS * count - f->spare_bits;
  f->bytes = (f->bits + 7) / 8;
  f->options = options;
  f->m0 = 0 - limb_inverse(p[0]);
  field_copy(f->p, p, f);
  f->two_adicity = 1;
  while (!limbs_get_bit(p, f->two_adicity)) f->two_adicity++;
  f->p_plus_one[0] = 1;
  if (limbs_add(f->p_plus_one, f->p_plus_one, p, count) != 0) return false; /* 3 divides R - 1 */
  while (!(options & FIELD_PLAIN_REDUCTION) && f->p_plus_one[f->zero_limbs] == 0) f->zero_limbs++;
  f->kernels = curvet_field_portable;
  USE_TUNED_KERNELS(f);

  f->one[count - 1] = (limb)1 << (LIMB_BITS - 1 - f->spare_bits);
  for (size_t i = 0; i <= f->spare_bits; i++) field_add(f->one, f->one, f->one, f);
  field_set_one(f->rr, f);
  for (size_t i = 0; i < count; i++) field_add(f->rr, f->rr, f->rr, f);
  for (int i = 1; i < LIMB_BITS; i *= 2) field_square(f->rr, f->rr, f); /* to the element R */
  return find_root_of_unity(f);
}

void curvet_field_halve(limb *r, const limb *a, const prime_field *f) {
  limb odd = limb_mask(a[0] & 1), carry = 0;
  limb low = limb_add(a[0], f->p[0] & odd, &carry);
  for (size_t i = 1; i < f->count; i++) {
    limb high = limb_add(a[i], f->p[i] & odd, &carry);
    r[i - 1] = low >> 1 | high << (LIMB_BITS - 1);
    low = high;
  }
  r[f->count - 1] = low >> 1 | carry << (LIMB_BITS - 1);
}

void curvet_field_mul_small(limb *r, const limb *a, int64_t k, const prime_field *f) {
  uint64_t magnitude = k < 0 ? 0 - (uint64_t)k : (uint64_t)k;
  limb sum[FIELD_MAX_LIMBS];
  const limb *so_far = k == 0 ? curvet_field_zero : a;
  for (int bit = 62 - __builtin_clzll(magnitude | 1); bit >= 0; bit--) {
    field_add(sum, so_far, so_far, f);
    if (magnitude >> bit & 1) field_add(sum, sum, a, f);
    so_far = sum;
  }
  if (k < 0) {
    field_negate(r, so_far, f);
  } else {
    field_copy(r, so_far, f);
  }
}

void curvet_field_negate_if(limb *r, const limb *a, limb mask, const prime_field *f) {
  limb negated[FIELD_MAX_LIMBS];
  field_negate(negated, a, f);
  for (size_t i = 0; i < f->count; i++) r[i] = limb_select(mask, negated[i], a[i]);
}

void curvet_field_from_int(limb *r, int64_t k, const prime_field *f) {
  curvet_field_mul_small(r, f->one, k, f);
}

void curvet_field_from_limbs(limb *r, const limb *x, const prime_field *f) {
  limb t[2 * FIELD_MAX_LIMBS];
  field_mul_wide(t, x, f->rr, f);
  field_reduce(r, t, f);
}

void curvet_field_to_limbs(limb *x, const limb *a, const prime_field *f) {
  limb t[2 * FIELD_MAX_LIMBS];
  field_copy(t, a, f);
  field_set_zero(t + f->count, f);
  field_reduce(x, t, f);
}

/* Turns an integer into an element, in place, or into 0 if it is out of range. */
static limb enter_checked(limb *r, const prime_field *f) {
  limb in_range = limbs_less(r, f->p, f->count);
  field_move(r, curvet_field_zero, ~in_range, f);
  field_mul(r, r, f->rr, f);
  return in_range;
}

limb curvet_field_from_be(limb *r, const uint8_t *bytes, const prime_field *f) {
  limbs_from_be(r, f->count, bytes, f->bytes);
  return enter_checked(r, f);
}

limb curvet_field_from_le(limb *r, const uint8_t *bytes, const prime_field *f) {
  limbs_from_le(r, f->count, bytes, f->bytes);
  return enter_checked(r, f);
}

void curvet_field_to_be(uint8_t *bytes, const limb *a, const prime_field *f) {
  limb x[FIELD_MAX_LIMBS];
  curvet_field_to_limbs(x, a, f);
  limbs_to_be(bytes, f->bytes, x);
}

void curvet_field_to_le(uint8_t *bytes, const limb *a, const prime_field *f) {
  limb x[FIELD_MAX_LIMBS];
  curvet_field_to_limbs(x, a, f);
  limbs_to_le(bytes, f->bytes, x);
}

/* Horner's rule in base R. */
void curvet_field_reduce_be(limb *r, const uint8_t *bytes, size_t len, const prime_field *f) {
  size_t size = f->count * LIMB_BYTES;
  limb digit[FIELD_MAX_LIMBS];
  field_set_zero(r, f);
  for (size_t at = 0, take = (len + size - 1) % size + 1; at < len; at += take, take = size) {
    if (at > 0) field_mul(r, r, f->rr, f);
    limbs_from_be(digit, f->count, bytes + at, take);
    curvet_field_from_limbs(digit, digit, f);
    field_add(r, r, digit, f);
  }
}

limb curvet_field_sgn0(const limb *a, const prime_field *f) {
  limb x[FIELD_MAX_LIMBS];
  curvet_field_to_limbs(x, a, f);
  return limb_mask(x[0] & 1);
}

/* 2a is odd exactly if p was taken from it. */
limb curvet_field_is_high(const limb *a, const prime_field *f) {
  limb twice[FIELD_MAX_LIMBS];
  field_add(twice, a, a, f);
  return curvet_field_sgn0(twice, f);
}
