/* Jacobian coordinates, for long runs of doublings. A linear step costs a tenth of a product, so
 * these formulas are the ones with few of them, not the ones that trade products for squares. */
#include "curve9767/point.h"

void jacobian_to_affine(affine *r, const jacobian *a) {
  fe_invert(&r->y, &a->z);
  fe_sqr(&r->x, &r->y);
  fe_mul(&r->y, &r->y, &r->x);
  fe_mul(&r->x, &r->x, &a->x);
  fe_mul(&r->y, &r->y, &a->y);
}

/* The usual doubling for a = -3, with the result scaled by 1/2: 4 products and 4 squares. */
void jacobian_double(jacobian *r, int times) {
  fe slope, t;
  for (int i = 0; i < times; i++) {
    fe_sqr(&t, &r->z);
    fe_mul(&r->z, &r->z, &r->y); /* Z' = Y Z */
    fe_sub(&slope, &r->x, &t);
    fe_add(&t, &r->x, &t);
    fe_sqr(&r->y, &r->y);
    fe_mul(&slope, &slope, &t);
    fe_mul(&t, &r->x, &r->y);                  /* T = X Y^2 */
    fe_scale(&slope, &slope, GF(1 + GF_HALF)); /* L = 3 (X^2 - Z^4) / 2 */
    fe_sqr(&r->y, &r->y);
    fe_sqr(&r->x, &slope);
    fe_sub(&r->x, &r->x, &t);
    fe_sub(&r->x, &r->x, &t); /* X' = L^2 - 2T */
    fe_sub(&t, &t, &r->x);
    fe_mul(&t, &t, &slope);
    fe_sub(&r->y, &t, &r->y); /* Y' = L (T - X') - Y^4 */
  }
}

/* 8 products and 3 squares. */
void jacobian_add_distinct(jacobian *r, const affine *b) {
  fe run, rise, t;
  fe_sqr(&t, &r->z);
  fe_mul(&rise, &r->z, &b->y);
  fe_mul(&run, &t, &b->x);
  fe_mul(&rise, &rise, &t);
  fe_sub(&run, &run, &r->x);   /* H = x Z^2 - X */
  fe_sub(&rise, &rise, &r->y); /* R = y Z^3 - Y */
  fe_mul(&r->z, &r->z, &run);  /* Z' = Z H */
  fe_sqr(&t, &run);
  fe_mul(&run, &run, &t);
  fe_mul(&t, &t, &r->x); /* V = X H^2 */
  fe_sqr(&r->x, &rise);
  fe_mul(&r->y, &r->y, &run);
  fe_sub(&r->x, &r->x, &run);
  fe_sub(&r->x, &r->x, &t);
  fe_sub(&r->x, &r->x, &t); /* X' = R^2 - H^3 - 2V */
  fe_sub(&t, &t, &r->x);
  fe_mul(&t, &t, &rise);
  fe_sub(&r->y, &t, &r->y); /* Y' = R (V - X') - Y H^3 */
}
