#include "curve25519/edwards.h"

#include "curve25519/back_end.h"
#include "curve25519/constants.h"

void curvet_edwards25519_from_fractions(edwards_point *r, const fe *x_top, const fe *x_bottom,
                                        const fe *y_top, const fe *y_bottom) {
  fe_mul(&r->x, x_top, y_bottom);
  fe_mul(&r->y, y_top, x_bottom);
  fe_mul(&r->z, x_bottom, y_bottom);
  fe_mul(&r->t, x_top, y_top);
}

CURVET_INLINE void encode_with_inverse(uint8_t out[FE_BYTES], const edwards_point *a,
                                       const fe *z_inverse) {
  fe coordinate;
  fe_mul(&coordinate, &a->y, z_inverse);
  fe_to_bytes(out, &coordinate);
  fe_mul(&coordinate, &a->x, z_inverse);
  out[FE_BYTES - 1] |= fe_is_odd(&coordinate) & 0x80;
}

void curvet_edwards25519_encode(uint8_t out[FE_BYTES], const edwards_point *a) {
  fe inverse;
  fe_invert(&inverse, &a->z);
  encode_with_inverse(out, a, &inverse);
}

/* One inversion serves all (Montgomery's trick): each t becomes the product of the z before it. */
void curvet_edwards25519_encode_many(uint8_t (*out)[FE_BYTES], edwards_point *a, size_t count) {
  fe inverse = {{1}};
  for (size_t i = 0; i < count; i++) {
    a[i].t = inverse;
    fe_mul(&inverse, &inverse, &a[i].z);
  }
  fe_invert(&inverse, &inverse);
  for (size_t i = count; i-- != 0;) {
    fe_mul(&a[i].t, &a[i].t, &inverse);
    fe_mul(&inverse, &inverse, &a[i].z);
    encode_with_inverse(out[i], &a[i], &a[i].t);
  }
}

static void make_addend(edwards_addend *r, const edwards_point *a) {
  fe_add(&r->scaled.y_plus_x, &a->y, &a->x);
  fe_sub(&r->scaled.y_minus_x, &a->y, &a->x);
  fe_mul(&r->scaled.t_2d, &a->t, &FE_2D);
  r->z = a->z;
}

/* r += b, where `b_z` is NULL for an affine b. */
static void accumulate_portable(edwards_point *r, const edwards_affine_addend *b, const fe *b_z) {
  fe plus, minus, x_top, y_top;
  fe_add(&plus, &r->y, &r->x);
  fe_sub(&minus, &r->y, &r->x);
  fe_mul(&plus, &plus, &b->y_plus_x);
  fe_mul(&minus, &minus, &b->y_minus_x);
  fe_sub(&x_top, &plus, &minus); /* 2 (x1 y2 + y1 x2) */
  fe_add(&y_top, &plus, &minus); /* 2 (y1 y2 + x1 x2) */
  fe_mul(&r->t, &r->t, &b->t_2d);
  if (b_z != NULL) fe_mul(&r->z, &r->z, b_z);
  fe_add(&r->z, &r->z, &r->z);
  fe_add(&plus, &r->z, &r->t);  /* 2 (z1 z2 + d t1 t2) */
  fe_sub(&minus, &r->z, &r->t); /* 2 (z1 z2 - d t1 t2) */
  curvet_edwards25519_from_fractions(r, &x_top, &plus, &y_top, &minus);
}

#define accumulate ACCUMULATE_KERNEL

void curvet_edwards25519_add(edwards_point *r, const edwards_point *a, const edwards_point *b) {
  edwards_addend addend;
  make_addend(&addend, b);
  *r = *a;
  accumulate(r, &addend.scaled, &addend.z);
}

void curvet_edwards25519_add_affine(edwards_point *r, const edwards_affine_addend *b) {
  accumulate(r, b, NULL);
}

CURVET_INLINE void double_times_portable(edwards_point *r, const edwards_point *a, size_t count) {
  fe x_top, x_bottom, y_top, y_bottom;
  for (; count != 0; count--, a = r) {
    fe_add(&x_top, &a->x, &a->y);
    fe_square(&x_top, &x_top);
    fe_square(&y_bottom, &a->z);
    fe_square(&r->x, &a->x);
    fe_square(&r->y, &a->y);
    fe_add(&y_top, &r->y, &r->x);    /* y^2 + x^2 */
    fe_sub(&x_bottom, &r->y, &r->x); /* y^2 - x^2 */
    fe_sub(&x_top, &x_top, &y_top);  /* 2 xy */
    fe_add(&y_bottom, &y_bottom, &y_bottom);
    fe_sub(&y_bottom, &y_bottom, &x_bottom); /* 2 z^2 - y^2 + x^2 */
    fe_mul(&r->x, &x_top, &y_bottom);
    fe_mul(&r->y, &y_top, &x_bottom);
    fe_mul(&r->z, &x_bottom, &y_bottom);
  }
  fe_mul(&r->t, &x_top, &y_top); /* a doubling does not read t */
}

void curvet_edwards25519_double_times(edwards_point *r, const edwards_point *a, size_t count) {
  DOUBLE_TIMES_KERNEL(r, a, count);
}

void curvet_edwards25519_make_table(edwards_table *table, const edwards_point *a) {
  edwards_addend *multiples = table->multiples;
  edwards_point sum = *a;
  make_addend(&multiples[0], a);
  for (size_t i = 1; i < EDWARDS_TABLE_SIZE; i++) {
    accumulate(&sum, &multiples[0].scaled, &multiples[0].z);
    make_addend(&multiples[i], &sum);
  }
}

/* r = the multiple that `digit` names. */
static void look_up_portable(edwards_addend *r, const edwards_addend *table, int digit) {
  const size_t width = sizeof *table / sizeof(limb);
  limb negative = limb_sign((limb)digit);
  limb magnitude = ((limb)digit ^ negative) - negative;
  *r = (edwards_addend){.scaled = {.y_plus_x = {{1}}, .y_minus_x = {{1}}}, .z = {{1}}};
  for (size_t i = 0; i < EDWARDS_TABLE_SIZE; i++) {
    limbs_move((limb *)r, (const limb *)table + i * width, width,
               limb_is_zero(magnitude ^ (i + 1)));
  }
  fe_swap_if(&r->scaled.y_plus_x, &r->scaled.y_minus_x, negative);
  fe_negate_if(&r->scaled.t_2d, negative);
}

void curvet_edwards25519_add_multiple(edwards_point *r, const edwards_table *table, int digit) {
  edwards_addend addend;
  LOOK_UP_KERNEL(&addend, table->multiples, digit);
  accumulate(r, &addend.scaled, &addend.z);
}

void curvet_edwards25519_mul_sum(edwards_point *r, const edwards_table *tables, const scalar *k,
                                 size_t count) {
  edwards_set_identity(r);
  for (size_t i = EDWARDS_DIGITS; i-- != 0;) {
    for (size_t j = 0; j < count; j++) {
      curvet_edwards25519_add_multiple(r, &tables[j], edwards_digit(&k[j], i));
    }
    if (i != 0) curvet_edwards25519_double_times(r, r, 4);
  }
}

void curvet_edwards25519_mul(edwards_point *r, const edwards_point *a, const scalar *k) {
  edwards_table table;
  curvet_edwards25519_make_table(&table, a);
  curvet_edwards25519_mul_sum(r, &table, k, 1);
  curvet_wipe(&table, sizeof table);
}

void curvet_edwards25519_mul_many(edwards_product *const *products, size_t count) {
  for (size_t i = MUL_IN_LANES(products, count); i < count; i++) {
    curvet_edwards25519_mul(&products[i]->point, &products[i]->point, &products[i]->k);
  }
}
