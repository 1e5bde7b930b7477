/* edwards25519: -x^2 + y^2 = 1 + d x^2 y^2, a group of order 8 l. The formulas are complete: Hisil,
 * Wong, Carter and Dawson, "Twisted Edwards Curves Revisited". A result may be an operand. */
#ifndef CURVET_CURVE25519_EDWARDS_H
#define CURVET_CURVE25519_EDWARDS_H

#include "curve25519/field.h"
#include "curve25519/scalar.h"

/* The point (x / z, y / z), with t = xy / z. */
typedef struct CURVET_MAY_ALIAS {
  fe x, y, z, t;
} edwards_point;

/* An affine point that is ready to be added. */
typedef struct {
  fe y_plus_x, y_minus_x, t_2d;
} edwards_affine_addend;

/* Any point that is ready to be added. */
typedef struct {
  edwards_affine_addend scaled;
  fe z;
} edwards_addend;

/* Scalars are read in signed digits of four bits; a table holds the multiples 1 to 8 of a point. */
#define EDWARDS_DIGITS 64
#define EDWARDS_TABLE_SIZE 8

typedef struct {
  edwards_addend multiples[EDWARDS_TABLE_SIZE];
} edwards_table;

static inline void edwards_set_identity(edwards_point *r) {
  const edwards_point identity = {{{0}}, {{1}}, {{1}}, {{0}}};
  *r = identity;
}

static inline void edwards_move(edwards_point *r, const edwards_point *a, limb mask) {
  fe_move(&r->x, &a->x, mask);
  fe_move(&r->y, &a->y, mask);
  fe_move(&r->z, &a->z, mask);
  fe_move(&r->t, &a->t, mask);
}

static inline void edwards_negate_if(edwards_point *r, limb mask) {
  fe_negate_if(&r->x, mask);
  fe_negate_if(&r->t, mask);
}

/* r = (x_top / x_bottom, y_top / y_bottom). No operand may lie in r. */
void curvet_edwards25519_from_fractions(edwards_point *r, const fe *x_top, const fe *x_bottom,
                                        const fe *y_top, const fe *y_bottom);

/* As in RFC 8032: y, with the parity of x in the top bit. */
void curvet_edwards25519_encode(uint8_t out[FE_BYTES], const edwards_point *a);
/* The same for `count` points, whose t it overwrites. */
void curvet_edwards25519_encode_many(uint8_t (*out)[FE_BYTES], edwards_point *a, size_t count);

void curvet_edwards25519_add(edwards_point *r, const edwards_point *a, const edwards_point *b);

/* r += b */
void curvet_edwards25519_add_affine(edwards_point *r, const edwards_affine_addend *b);

/* Doubles `count` times, at least once. */
void curvet_edwards25519_double_times(edwards_point *r, const edwards_point *a, size_t count);

static inline void edwards_clear_cofactor(edwards_point *r, const edwards_point *a) {
  curvet_edwards25519_double_times(r, a, 3);
}

void curvet_edwards25519_make_table(edwards_table *table, const edwards_point *a);

/* r += digit * the table's point, for a digit from -8 to 8. */
void curvet_edwards25519_add_multiple(edwards_point *r, const edwards_table *table, int digit);

/* In these, a scalar is any integer below 2^255, and need not be reduced. */

/* Digit i of k, from -8 to 8, by Booth's recoding: a window whose top bit is set counts as 16 less,
 * and the next one as one more. */
static inline int edwards_digit(const scalar *k, size_t i) {
  size_t bit = 4 * i;
  int window = (int)(k->limbs[bit / LIMB_BITS] >> bit % LIMB_BITS) & 15;
  int carry = i == 0 ? 0 : (int)(k->limbs[(bit - 1) / LIMB_BITS] >> (bit - 1) % LIMB_BITS) & 1;
  return window - 2 * (window & 8) + carry;
}

/* r = the sum of k[i] times the point of tables[i]. */
void curvet_edwards25519_mul_sum(edwards_point *r, const edwards_table *tables, const scalar *k,
                                 size_t count);
void curvet_edwards25519_mul(edwards_point *r, const edwards_point *a, const scalar *k);

typedef struct {
  edwards_point point;
  scalar k;
} edwards_product;

/* Multiplies each point by its k, in place. */
void curvet_edwards25519_mul_many(edwards_product *const *products, size_t count);

void curvet_edwards25519_mulgen(edwards_point *r, const scalar *k);
/* r[i] = k[i] G */
void curvet_edwards25519_mulgen_many(edwards_point *r, const scalar *k, size_t count);

#endif
