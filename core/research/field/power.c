/* Powers, inverses, Legendre symbols and square roots. */
#include "modular/divsteps.h"
#include "research/field/back_end.h"

enum { ODD_POWERS = 16, SECRET_WINDOW = 4 };

void curvet_field_group_power(limb *r, const limb *a, const limb *e, size_t count,
                              const field_group *group, const prime_field *f) {
  size_t width = group->width, size = width * sizeof(limb), left = LIMB_BITS * count;
  while (left > 0 && !limbs_get_bit(e, left - 1)) left--;
  size_t window = left > 240 ? 5 : left > 64 ? 4 : 1, entries = (size_t)1 << (window - 1);

  limb odd[ODD_POWERS * FIELD_MAX_LIMBS], x[FIELD_MAX_LIMBS];
  __builtin_memcpy(odd, a, size);
  if (entries > 1) group->square(x, a, f);
  for (size_t i = 1; i < entries; i++) group->mul(odd + i * width, odd + (i - 1) * width, x, f);

  __builtin_memset(x, 0, size);
  field_set_one(x, f);
  for (bool first = true; left > 0; first = false) {
    size_t take = !limbs_get_bit(e, left - 1) ? 1 : left < window ? left : window, digit = 0;
    while (take > 1 && !limbs_get_bit(e, left - take)) take--;
    for (; take > 0; take--) {
      digit = 2 * digit + limbs_get_bit(e, --left);
      if (!first) group->square(x, x, f);
    }
    if (digit != 0) group->mul(x, x, odd + digit / 2 * width, f);
  }
  __builtin_memcpy(r, x, size);
  curvet_wipe(odd, entries * size);
}

static void power_portable(limb *r, const limb *a, const limb *e, size_t count,
                           const prime_field *f) {
  const field_group group = {f->kernels.mul, f->kernels.square, f->count};
  curvet_field_group_power(r, a, e, count, &group, f);
}

void curvet_field_power_public(limb *r, const limb *a, const limb *e, size_t count,
                               const prime_field *f) {
  if (f->count == FIELD_IFMA_POWER_LIMBS && f->spare_bits > 0) {
    WIDE_POWER_KERNEL(r, a, e, count, f);
  } else {
    power_portable(r, a, e, count, f);
  }
}

void curvet_field_power(limb *r, const limb *a, const limb *e, size_t count, const prime_field *f) {
  enum { ENTRIES = 1 << SECRET_WINDOW };
  size_t n = f->count;
  limb table[ENTRIES * FIELD_MAX_LIMBS], x[FIELD_MAX_LIMBS], entry[FIELD_MAX_LIMBS] = {0};
  field_set_one(table, f);
  for (size_t i = 1; i < ENTRIES; i++) field_mul(table + i * n, table + (i - 1) * n, a, f);
  field_set_one(x, f);
  for (size_t at = LIMB_BITS * count; at > 0;) {
    at -= SECRET_WINDOW;
    limb digit = e[at / LIMB_BITS] >> (at % LIMB_BITS) & (ENTRIES - 1);
    for (int i = 0; i < SECRET_WINDOW; i++) field_square(x, x, f);
    for (limb i = 0; i < ENTRIES; i++) {
      field_move(entry, table + i * n, limb_is_zero(limb_barrier(i) ^ digit), f);
    }
    field_mul(x, x, entry, f);
  }
  field_copy(r, x, f);
  curvet_wipe(table, ENTRIES * n * sizeof(limb));
  curvet_wipe(entry, sizeof entry);
}

/* r = a^(p / 2^shift), with the exponent rounded down. */
static void power_of_shifted_p(limb *r, const limb *a, size_t shift, const prime_field *f) {
  limb e[FIELD_MAX_LIMBS];
  limbs_shift_right(e, f->p, f->count, shift);
  curvet_field_power_public(r, a, e, f->count, f);
}

void curvet_field_invert(limb *r, const limb *a, const prime_field *f) {
  if (f->options & FIELD_BY_EXPONENTIATION) {
    curvet_field_invert_power(r, a, f);
  } else {
    curvet_field_invert_divsteps(r, a, f);
  }
}

void curvet_field_invert_divsteps(limb *r, const limb *a, const prime_field *f) {
  limb scratch[DIVSTEPS_SCRATCH(LIMB_BITS * FIELD_MAX_LIMBS)];
  (void)curvet_divsteps_divide(r, f->rr, a, f->p, f->bits, scratch);
}

void curvet_field_invert_power(limb *r, const limb *a, const prime_field *f) {
  limb e[FIELD_MAX_LIMBS] = {2};
  (void)limbs_sub(e, f->p, e, f->count);
  curvet_field_power_public(r, a, e, f->count, f);
}

int curvet_field_legendre(const limb *a, const prime_field *f) {
  return f->options & FIELD_BY_EXPONENTIATION ? curvet_field_legendre_power(a, f)
                                              : curvet_field_legendre_divsteps(a, f);
}

int curvet_field_legendre_divsteps(const limb *a, const prime_field *f) {
  limb scratch[DIVSTEPS_SCRATCH(LIMB_BITS * FIELD_MAX_LIMBS)];
  return curvet_divsteps_jacobi(a, f->p, f->bits, scratch);
}

int curvet_field_legendre_power(const limb *a, const prime_field *f) {
  limb x[FIELD_MAX_LIMBS];
  power_of_shifted_p(x, a, 1, f);
  return (int)(field_equal(x, f->one, f) & 2) - (int)(~field_is_zero(x, f) & 1);
}

limb curvet_field_is_square(const limb *a, const prime_field *f) {
  return ~limb_sign((limb)(signed_limb)curvet_field_legendre(a, f));
}

/* RFC 9380, appendix I.4. Throughout, root^2 = a error, and the order of the error halves. */
limb curvet_field_sqrt(limb *r, const limb *a, const prime_field *f) {
  limb root[FIELD_MAX_LIMBS], error[FIELD_MAX_LIMBS], unit[FIELD_MAX_LIMBS], t[FIELD_MAX_LIMBS];
  power_of_shifted_p(t, a, f->two_adicity + 1, f);
  field_mul(root, t, a, f);
  field_mul(error, t, root, f);
  field_copy(unit, f->root_of_unity, f);
  for (size_t order = f->two_adicity; order >= 2; order--) {
    field_copy(t, error, f);
    for (size_t i = 2; i < order; i++) field_square(t, t, f);
    limb wrong = ~field_equal(t, f->one, f);
    field_mul(t, root, unit, f);
    field_move(root, t, wrong, f);
    field_square(unit, unit, f);
    field_mul(t, error, unit, f);
    field_move(error, t, wrong, f);
  }
  field_square(t, root, f);
  limb is_square = field_equal(t, a, f);
  field_copy(r, root, f);
  return is_square;
}
