#include "bls12_381/fp2.h"

#include "bls12_381/constants/fp2.h"

void fp2_mul_add(fp2 *r, const fp2 *a, const fp2 *b, const fp2 *c, const fp2 *d) {
  fp2_wide ab, cd;
  fp2_mul_wide(&ab, a, b);
  fp2_mul_wide(&cd, c, d);
  fp2_wide_add(&ab, &ab, &cd); /* within 16 p^2 */
  fp2_reduce(r, &ab);
}

void fp2_mul_sub(fp2 *r, const fp2 *a, const fp2 *b, const fp2 *c, const fp2 *d) {
  fp2_wide ab, cd;
  fp2_mul_wide(&ab, a, b);
  fp2_mul_wide(&cd, c, d);
  fp2_wide_sub(&ab, &ab, &cd);
  fp2_reduce(r, &ab);
}

void fp2_mul_add_sqr(fp2 *r, const fp2 *a, const fp2 *b, const fp2 *e) {
  fp2_wide ab, ee;
  fp2_mul_wide(&ab, a, b);
  fp2_sqr_wide(&ee, e);
  fp2_wide_add(&ab, &ab, &ee);
  fp2_reduce(r, &ab);
}

void fp2_invert(fp2 *r, const fp2 *a) {
  fp norm;
  fp2_norm(&norm, a);
  fp_invert(&norm, &norm);
  fp2_invert_by_norm(r, a, &norm);
}

/* Given w, its norm and that norm's inverse root, multiplies w by Z unless it is a square, and sets
 * d to (w0 +- sqrt(norm(w))) / 2, which is not 0 unless w is. Returns the mask of a square. */
static limb make_square(fp *d, fp2 *w, const fp *norm, const fp *inverse_root) {
  fp root, t;
  fp2 z_w;
  fp_mul(&root, norm, inverse_root);
  fp_sqr(&t, &root);
  limb is_square = fp_equal(&t, norm);
  fp_mul(&t, &root, &SQRT_MINUS_NORM_Z);
  fp_move(&root, &t, ~is_square);
  fp2_mul(&z_w, w, &Z);
  fp2_move(w, &z_w, ~is_square);

  fp_add(d, &w->c0, &root);
  fp_half(d, d);
  fp_move(d, &w->c0, fp_is_zero(d)); /* the other sign */
  return is_square;
}

/* Two exponentiations in Fp cost much less than one in Fp2. Write u / v as w / n, with n = norm(v)
 * in Fp. With d as above and t = (d n)^((p - 3) / 4), the root is (d t, w1 t / 2) if d n is a
 * square, and sqrt(-1) times that if not. */
void fp2_sqrt_ratios(fp2 *r, limb *is_square, const fp2 *u, const fp2 *v, size_t count) {
  fp2 w[2];
  fp base[2] = {0}, t[2], d[2], n;
  for (size_t i = 0; i < count; i++) {
    fp2_conjugate(&w[i], &v[i]);
    fp2_mul(&w[i], &w[i], &u[i]);
    fp2_norm(&base[i], &w[i]);
  }
  fp_inverse_roots(t, base, count);
  for (size_t i = 0; i < count; i++) {
    is_square[i] = make_square(&d[i], &w[i], &base[i], &t[i]);
    fp2_norm(&n, &v[i]);
    fp_mul(&base[i], &d[i], &n);
  }
  fp_inverse_roots(t, base, count);
  for (size_t i = 0; i < count; i++) {
    fp_mul(&r[i].c0, &d[i], &t[i]);
    fp_mul(&r[i].c1, &w[i].c1, &t[i]);
    fp_half(&r[i].c1, &r[i].c1);
    fp2 times_u = {.c1 = r[i].c0};
    fp_neg(&times_u.c0, &r[i].c1);
    fp_sqr(&t[i], &t[i]);
    fp_mul(&t[i], &t[i], &base[i]); /* the Legendre symbol of d n */
    fp2_move(&r[i], &times_u, ~fp_equal(&t[i], &fp_one));
  }
}

limb fp2_read(fp2 *r, const uint8_t in[2 * FP_SIZE]) {
  return fp_read(&r->c1, in) & fp_read(&r->c0, in + FP_SIZE);
}

void fp2_write(uint8_t out[2 * FP_SIZE], const fp2 *a) {
  fp_write(out, &a->c1);
  fp_write(out + FP_SIZE, &a->c0);
}

limb fp2_is_high(const fp2 *a) {
  return fp_is_high(&a->c1) | (fp_is_zero(&a->c1) & fp_is_high(&a->c0));
}

void fp2_from_uniform(fp2 *r, const uint8_t in[2 * FP_UNIFORM_SIZE]) {
  fp_from_uniform(&r->c0, in);
  fp_from_uniform(&r->c1, in + FP_UNIFORM_SIZE);
}

limb fp2_sgn0(const fp2 *a) { return fp_sgn0(&a->c0) | (fp_is_zero(&a->c0) & fp_sgn0(&a->c1)); }
