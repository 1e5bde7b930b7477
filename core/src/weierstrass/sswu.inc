/* The simplified SWU map of RFC 9380 (appendix F.2), to y^2 = x^3 + sswu_a x + sswu_b, with the
 * non-square sswu_z. As in Wahby and Boneh, one root of a ratio serves both candidates for x, and
 * nothing is inverted. Include points.inc first. */

/* Sets (r->x : r->z) to the first candidate, u / v to its x^3 + ax + b, and z_tt to Z t^2. */
static inline void sswu_begin(point *r, fe *u, fe *v, fe *z_tt, const fe *t) {
  fe d, zz;
  fe_sqr(z_tt, t);
  fe_mul(z_tt, z_tt, &sswu_z);
  fe_sqr(&d, z_tt);
  fe_add(&d, &d, z_tt); /* d = Z^2 t^4 + Z t^2 */
  fe_add(&r->x, &d, &fe_one);
  fe_mul(&r->x, &r->x, &sswu_b);
  fe_neg(&d, &d);
  fe_move(&d, &sswu_z, fe_is_zero(&d)); /* the exceptional case: x = b / (Z a) */
  fe_mul(&r->z, &d, &sswu_a);

  fe_sqr(&zz, &r->z);
  fe_mul(v, &zz, &r->z);
  fe_mul_add(u, &r->x, &r->x, &sswu_a, &zz);
  fe_mul_add(u, u, &r->x, &sswu_b, v);
}

/* `root` is a square root of u / v if that is a square, else of Z u / v. */
static inline void sswu_finish(point *r, const fe *root, limb is_square, const fe *z_tt,
                               const fe *t) {
  fe second_x;
  fe_mul(&second_x, &r->x, z_tt);
  fe_move(&r->x, &second_x, ~is_square);
  fe_mul(&r->y, z_tt, t);
  fe_mul(&r->y, &r->y, root);
  fe_move(&r->y, root, is_square);
  point_neg_if(r, fe_sgn0(&r->y) ^ fe_sgn0(t));
  fe_mul(&r->y, &r->y, &r->z);
}

/* r = the sum of the images of t[0] to t[count - 1], where count is 1 or 2. An isogeny may follow
 * the sum, since it preserves sums. */
static inline void sswu_map(point *r, const fe *t, size_t count) {
  struct {
    point image[2];
    fe u[2], v[2], z_tt[2], root[2];
    limb is_square[2];
  } s = {0};
  for (size_t i = 0; i < count; i++) sswu_begin(&s.image[i], &s.u[i], &s.v[i], &s.z_tt[i], &t[i]);
  fe_sqrt_ratios(s.root, s.is_square, s.u, s.v, count);
  for (size_t i = 0; i < count; i++) {
    sswu_finish(&s.image[i], &s.root[i], s.is_square[i], &s.z_tt[i], &t[i]);
  }
  if (count == 2) point_add_on(&s.image[0], &s.image[0], &s.image[1], &sswu_a, &sswu_b);
  *r = s.image[0];
  curvet_wipe(&s, sizeof s);
}
