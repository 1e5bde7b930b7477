/* Points of y^2 = x^3 + ax + b over `fe`; README.md lists what the including file provides.
 *
 * The addition law is that of Renes, Costello and Batina, "Complete addition formulas for prime
 * order elliptic curves". It has no exception on a curve of odd order. A result may be an operand.
 *
 * A point is (x / z, y / z). The identity is (0 : y : 0), and y is never 0. */
#include "modular/limb.h"

static inline void point_set_identity(point *r) { *r = (point){.y = fe_one}; }

static inline limb point_is_identity(const point *p) { return fe_is_zero(&p->z); }

/* r = mask ? p : r */
static inline void point_move(point *r, const point *p, limb mask) {
  fe_move(&r->x, &p->x, mask);
  fe_move(&r->y, &p->y, mask);
  fe_move(&r->z, &p->z, mask);
}

static inline void point_neg(point *r, const point *p) {
  r->x = p->x;
  fe_neg(&r->y, &p->y);
  r->z = p->z;
}

static inline void point_neg_if(point *r, limb mask) {
  fe minus_y;
  fe_neg(&minus_y, &r->y);
  fe_move(&r->y, &minus_y, mask);
}

static inline limb point_equal(const point *p, const point *q) {
  fe left, right;
  fe_mul(&left, &p->x, &q->z);
  fe_mul(&right, &q->x, &p->z);
  limb same_x = fe_equal(&left, &right);
  fe_mul(&left, &p->y, &q->z);
  fe_mul(&right, &q->y, &p->z);
  return same_x & fe_equal(&left, &right);
}

/* The identity gives (0, 0). */
static inline void point_to_affine(fe *x, fe *y, const point *p) {
  fe inverse;
  fe_invert(&inverse, &p->z);
  fe_mul(x, &p->x, &inverse);
  fe_mul(y, &p->y, &inverse);
}

/* What an addition needs of its operands: xx = x1 x2, xy = x1 y2 + x2 y1, and so on. */
typedef struct {
  fe xx, yy, zz, xy, yz, xz;
} point_products;

/* r = a1 b2 + a2 b1, given aa = a1 a2 and bb = b1 b2. */
static inline void cross_product(fe *r, const fe *a1, const fe *b1, const fe *a2, const fe *b2,
                                 const fe *aa, const fe *bb) {
  fe first, second;
  fe_add_lazy(&first, a1, b1);
  fe_add_lazy(&second, a2, b2);
  fe_mul(r, &first, &second);
  fe_sub(r, r, aa);
  fe_sub(r, r, bb);
}

static inline void point_add_begin(point_products *t, const point *p, const point *q) {
  fe_mul(&t->xx, &p->x, &q->x);
  fe_mul(&t->yy, &p->y, &q->y);
  fe_mul(&t->zz, &p->z, &q->z);
  cross_product(&t->xy, &p->x, &p->y, &q->x, &q->y, &t->xx, &t->yy);
  cross_product(&t->yz, &p->y, &p->z, &q->y, &q->z, &t->yy, &t->zz);
  cross_product(&t->xz, &p->x, &p->z, &q->x, &q->z, &t->xx, &t->zz);
}

/* With u = a xz + 3b zz, v = a (xx - a zz) + 3b xz and w = 3 xx + a zz. */
static inline void point_add_finish(point *r, const point_products *t, const fe *u, const fe *v,
                                    const fe *w) {
  fe plus, minus;
  fe_add_lazy(&plus, &t->yy, u);
  fe_sub(&minus, &t->yy, u);
  fe_mul_sub(&r->x, &t->xy, &minus, &t->yz, v);
  fe_mul_add(&r->y, &plus, &minus, w, v);
  fe_mul_add(&r->z, &t->yz, &plus, &t->xy, w);
}

/* r = p + q on the curve with coefficients a and b. */
static inline void point_add_on(point *r, const point *p, const point *q, const fe *a,
                                const fe *b) {
  point_products t;
  fe b3, a_zz, u, v, w;
  point_add_begin(&t, p, q);
  fe_scale(&b3, b, 3);
  fe_mul(&a_zz, a, &t.zz);
  fe_mul_add(&u, a, &t.xz, &b3, &t.zz);
  fe_sub(&v, &t.xx, &a_zz);
  fe_mul_add(&v, a, &v, &b3, &t.xz);
  fe_scale(&w, &t.xx, 3);
  fe_add(&w, &w, &a_zz);
  point_add_finish(r, &t, &u, &v, &w);
}
