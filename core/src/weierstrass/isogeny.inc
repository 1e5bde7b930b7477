/* The isogeny (x, y) -> (X(x) / K(x)^2, y Y(x) / K(x)^3) of degree 2d + 1. Include points.inc
 * first.
 *
 * d is ISOGENY_KERNEL_DEGREE. The arrays isogeny_kernel, isogeny_x and isogeny_y hold K, X and Y,
 * of degrees d, 2d + 1 and 3d, highest coefficient first. */

/* r = z^degree f(x / z), by Horner's rule. z_powers[i] is z^(i + 1). */
static inline void evaluate_homogeneous(fe *r, const fe *f, size_t degree, const fe *x,
                                        const fe *z_powers) {
  *r = f[0];
  for (size_t i = 0; i < degree; i++) fe_mul_add(r, r, x, &f[i + 1], &z_powers[i]);
}

static inline void isogeny_map(point *r, const point *p) {
  enum { D = ISOGENY_KERNEL_DEGREE };
  fe z_powers[3 * D], kernel, x, y;
  z_powers[0] = p->z;
  for (size_t i = 1; i < 3 * D; i++) fe_mul(&z_powers[i], &z_powers[i - 1], &p->z);
  evaluate_homogeneous(&kernel, isogeny_kernel, D, &p->x, z_powers);
  evaluate_homogeneous(&x, isogeny_x, 2 * D + 1, &p->x, z_powers);
  evaluate_homogeneous(&y, isogeny_y, 3 * D, &p->x, z_powers);

  fe_mul(&r->x, &x, &kernel);
  fe_mul(&r->y, &y, &p->y);
  fe_mul(&r->z, &p->z, &kernel);
  fe_sqr(&kernel, &kernel);
  fe_mul(&r->z, &r->z, &kernel);
  fe_move(&r->y, &fe_one, point_is_identity(r)); /* the image of the identity had y = 0 */
}
