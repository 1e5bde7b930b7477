/* Addition and doubling on y^2 = x^3 + b, without exceptions. Include points.inc first. */

static inline void point_add(point *r, const point *p, const point *q) {
  point_products t;
  fe u, v, w;
  point_add_begin(&t, p, q);
  fe_mul_3b(&u, &t.zz);
  fe_mul_3b(&v, &t.xz);
  fe_scale(&w, &t.xx, 3);
  point_add_finish(r, &t, &u, &v, &w);
}

static inline void point_sub(point *r, const point *p, const point *q) {
  point minus_q;
  point_neg(&minus_q, q);
  point_add(r, p, &minus_q);
}

/* r = 2p. The tangent at p is left as `constant` - 3 x^2 X + `y_factor` Y = 0, which costs nothing
 * and is what a pairing needs. */
static inline void point_double_with_tangent(point *r, fe *constant, fe *y_factor, const point *p) {
  fe yy, e, f, xy, t, u;
  fe_sqr(&yy, &p->y);
  fe_sqr(&e, &p->z);
  fe_add_lazy(&t, &p->y, &p->y);
  fe_mul(&xy, &p->x, &t);
  fe_mul(y_factor, &p->z, &t);
  fe_mul_3b(&e, &e); /* e = 3b z^2 */
  fe_scale(&f, &e, 3);
  fe_sub(constant, &yy, &e);

  fe_sub(&t, &yy, &f);
  fe_mul(&r->x, &xy, &t); /* 2xy (y^2 - 3e) */
  fe_add_lazy(&t, &yy, constant);
  fe_mul_add_sqr(&r->y, &f, &t, &yy); /* 3e (2y^2 - e) + y^4 */
  fe_add_lazy(&t, &yy, &yy);
  fe_add_lazy(&u, y_factor, y_factor);
  fe_mul(&r->z, &t, &u); /* 8 y^3 z */
}

static inline void point_double(point *r, const point *p) {
  fe constant, y_factor;
  point_double_with_tangent(r, &constant, &y_factor, p);
}

/* r = -2r in Jacobian coordinates, (x / z^2, y / z^3). */
static inline void jacobian_double_neg(point *r) {
  fe slope, yy, xyy, t;
  fe_sqr(&slope, &r->x);
  fe_sqr(&yy, &r->y);
  fe_mul(&r->z, &r->y, &r->z);
  fe_half(&t, &slope);
  fe_add(&slope, &slope, &t); /* 3 x^2 / 2 */
  fe_mul(&xyy, &r->x, &yy);
  fe_sqr(&r->x, &slope);
  fe_sub(&r->x, &r->x, &xyy);
  fe_sub(&r->x, &r->x, &xyy); /* slope^2 - 2 x y^2 */
  fe_sub(&t, &r->x, &xyy);
  fe_mul_add_sqr(&r->y, &slope, &t, &yy);
}

/* r = 2^count r, for a public count. Jacobian doubling is cheaper, so a long run pays for the six
 * products that it takes to change coordinates and back. */
static inline void point_double_times(point *r, unsigned count) {
  if (count < 4) {
    for (unsigned i = 0; i < count; i++) point_double(r, r);
    return;
  }
  fe zz;
  fe_sqr(&zz, &r->z);
  fe_mul(&r->x, &r->x, &r->z);
  fe_mul(&r->y, &r->y, &zz);
  fe_move(&r->y, &fe_one, point_is_identity(r));
  for (unsigned i = 0; i < count; i++) jacobian_double_neg(r);
  if (count & 1) fe_neg(&r->y, &r->y);
  fe_sqr(&zz, &r->z);
  fe_mul(&r->x, &r->x, &r->z);
  fe_mul(&r->z, &r->z, &zz);
}
