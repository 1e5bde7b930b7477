#include "curve25519/montgomery.h"

#include "curve25519/constants.h"

/* u = (1 + y) / (1 - y) */
static void u_fraction(fe *top, fe *bottom, const edwards_point *a) {
  fe_add(top, &a->z, &a->y);
  fe_sub(bottom, &a->z, &a->y);
}

void curvet_montgomery25519_encode(uint8_t out[FE_BYTES], const edwards_point *a) {
  fe top, bottom;
  u_fraction(&top, &bottom, a);
  fe_ratio_to_bytes(out, &top, &bottom);
}

/* u^3 + A u^2 + u = `numerator` / bottom^3, for u = top / bottom. */
static void curve_equation(fe *numerator, const fe *top, const fe *bottom) {
  fe bottom_squared;
  fe_square(&bottom_squared, bottom);
  fe_mul_small(numerator, bottom, MONTGOMERY_A);
  fe_add(numerator, numerator, top);
  fe_mul(numerator, numerator, top);
  fe_add(numerator, numerator, &bottom_squared);
  fe_mul(numerator, numerator, top);
}

/* For u = top / bottom. u = -1 is on the twist, so only (0, 0) is exceptional: it becomes the
 * identity, as in RFC 9380. */
static void to_edwards(edwards_point *r, const fe *top, const fe *bottom, const fe *v) {
  fe x_top, x_bottom, y_top, y_bottom;
  fe_mul(&x_top, top, &FE_SQRT_MINUS_A_MINUS_2);
  fe_mul(&x_bottom, bottom, v);
  fe_sub(&y_top, top, bottom);
  fe_add(&y_bottom, top, bottom);
  limb exceptional = fe_is_zero(v);
  fe_move(&x_bottom, FE_SMALL(1), exceptional);
  fe_move(&y_top, &y_bottom, exceptional);
  curvet_edwards25519_from_fractions(r, &x_top, &x_bottom, &y_top, &y_bottom);
}

limb curvet_montgomery25519_decode(edwards_point *r, const uint8_t in[FE_BYTES]) {
  fe u, v;
  fe_from_bytes(&u, in);
  curve_equation(&v, &u, FE_SMALL(1));
  limb on_curve = fe_sqrt_ratio(&v, &v, FE_SMALL(1));
  to_edwards(r, &u, FE_SMALL(1), &v);
  return on_curve;
}

/* The two candidates are u1 = -A / (1 + 2 r^2) and u2 = 2 r^2 u1. Their right-hand sides differ by
 * that same factor, which is no square, so one of them is on the curve. As -1/2 is no square
 * either, the denominator is never zero. */
typedef struct {
  fe first_top, second_top, bottom;
  fe first_equation; /* over bottom^3 */
} candidates;

static void find_candidates(candidates *c, const fe *r) {
  fe_square(&c->bottom, r);
  fe_add(&c->bottom, &c->bottom, &c->bottom);
  fe_negate(&c->first_top, FE_SMALL(MONTGOMERY_A));
  fe_mul(&c->second_top, &c->first_top, &c->bottom);
  fe_add(&c->bottom, &c->bottom, FE_SMALL(1));
  curve_equation(&c->first_equation, &c->first_top, &c->bottom);
}

void curvet_elligator2_map(edwards_point *point, const fe *r) {
  candidates c;
  fe v, t;
  find_candidates(&c, r);
  fe_square(&t, &c.bottom);
  fe_mul(&t, &t, &c.bottom);
  limb first = fe_sqrt_ratio(&v, &c.first_equation, &t);

  /* Otherwise v^2 is i times the first right-hand side, and the second is 2 r^2 / i times v^2. */
  fe_mul(&t, r, &FE_1_MINUS_SQRT_M1);
  fe_mul(&t, &t, &v);
  fe_move(&v, &t, ~first);
  fe_move(&c.first_top, &c.second_top, ~first);
  fe_negate_if(&v, fe_is_odd(&v) ^ first); /* v is odd exactly for the first candidate */
  to_edwards(point, &c.first_top, &c.bottom, &v);
  curvet_wipe(&c, sizeof c);
}

void curvet_elligator2_map_u(uint8_t out[FE_BYTES], const fe *r) {
  candidates c;
  find_candidates(&c, r);
  fe_mul(&c.first_equation, &c.first_equation, &c.bottom);
  fe_move(&c.first_top, &c.second_top, ~fe_is_nonzero_square(&c.first_equation));
  fe_ratio_to_bytes(out, &c.first_top, &c.bottom);
  curvet_wipe(&c, sizeof c);
}

/* The numerators of u and of u + A, over a common denominator. */
static void preimage_terms(fe *u, fe *u_plus_a, const edwards_point *point) {
  u_fraction(u, u_plus_a, point);
  fe_mul_small(u_plus_a, u_plus_a, MONTGOMERY_A);
  fe_add(u_plus_a, u_plus_a, u);
}

/* The test is that -2 u (u + A) is a square; -1 is one. The identity gives 8 z^2, and fails. */
limb curvet_elligator2_has_preimage(const edwards_point *point) {
  fe u, t;
  preimage_terms(&u, &t, point);
  fe_mul(&t, &t, &u);
  fe_add(&t, &t, &t);
  return fe_is_nonzero_square(&t);
}

/* r^2 = -(u + A) / 2u if v is odd, and otherwise -u / 2(u + A). */
void curvet_elligator2_preimage(uint8_t out[FE_BYTES], const edwards_point *point) {
  fe top, bottom, v;
  u_fraction(&top, &bottom, point);
  fe_mul(&bottom, &bottom, &point->x);
  fe_invert(&v, &bottom);
  fe_mul(&v, &v, &top);
  fe_mul(&v, &v, &point->z);
  fe_mul(&v, &v, &FE_SQRT_MINUS_A_MINUS_2);

  preimage_terms(&top, &bottom, point);
  fe_swap_if(&top, &bottom, fe_is_odd(&v));
  fe_negate(&top, &top);
  fe_add(&bottom, &bottom, &bottom);
  (void)fe_sqrt_ratio(&top, &top, &bottom);
  fe_add(&bottom, &top, &top); /* 2r is odd when it passes p */
  fe_negate_if(&top, fe_is_odd(&bottom));
  fe_to_bytes(out, &top);
}
