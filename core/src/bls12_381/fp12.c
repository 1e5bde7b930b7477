/* Products stay wide until the end, so each one in Fp12 takes twelve reductions (Aranha, Karabina,
 * Longa, Gebotys and Lopez, "Faster Explicit Formulas for Computing Pairings over Ordinary
 * Curves").
 *
 * Karatsuba's sums are lazy and so exact: a wide result is the schoolbook sum of products. In units
 * of p^2, a product in Fp2 has halves in (-1, 1) and (0, 2), and xi times it in (-3, 1) and (-1,
 * 3). So a product in Fp6 is in (-7, 8), and one in Fp12 is in (-16, 17). */
#include "bls12_381/fp12.h"

#include "bls12_381/constants/fp12.h"

typedef struct {
  fp2_wide c[3];
} fp6_wide;

static void fp6_add_lazy(fp6 *r, const fp6 *a, const fp6 *b) {
  for (int i = 0; i < 3; i++) fp2_add_lazy(&r->c[i], &a->c[i], &b->c[i]);
}

static void fp6_reduce(fp6 *r, const fp6_wide *t) {
  for (int i = 0; i < 3; i++) fp2_reduce(&r->c[i], &t->c[i]);
}

/* r = a0 b1 + a1 b0, given first = a0 b0 and second = a1 b1. */
static void cross_terms(fp2_wide *r, const fp2 *a0, const fp2 *a1, const fp2 *b0, const fp2 *b1,
                        const fp2_wide *first, const fp2_wide *second) {
  fp2 a_sum, b_sum;
  fp2_add_lazy(&a_sum, a0, a1);
  fp2_add_lazy(&b_sum, b0, b1);
  fp2_mul_wide(r, &a_sum, &b_sum);
  fp2_wide_sub2(r, r, first, second);
}

/* The factors may be lazy, up to 2p. */
static void fp6_mul_wide(fp6_wide *r, const fp6 *a, const fp6 *b) {
  const fp2 *x = a->c, *y = b->c;
  fp2_wide d[3], t;
  for (int i = 0; i < 3; i++) fp2_mul_wide(&d[i], &x[i], &y[i]);
  cross_terms(&t, &x[1], &x[2], &y[1], &y[2], &d[1], &d[2]);
  fp2_wide_add_xi(&r->c[0], &d[0], &t);
  cross_terms(&t, &x[0], &x[1], &y[0], &y[1], &d[0], &d[1]);
  fp2_wide_add_xi(&r->c[1], &t, &d[2]);
  cross_terms(&t, &x[0], &x[2], &y[0], &y[2], &d[0], &d[2]);
  fp2_wide_add(&r->c[2], &t, &d[1]);
}

/* r = x (a + b v). The factors may be lazy, up to 2p. */
static void fp6_mul_linear_wide(fp6_wide *r, const fp6 *x, const fp2 *a, const fp2 *b) {
  fp2_wide t;
  fp2_mul_wide(&r->c[0], &x->c[0], a);
  fp2_mul_wide(&r->c[2], &x->c[1], b);
  cross_terms(&r->c[1], &x->c[0], &x->c[1], a, b, &r->c[0], &r->c[2]);
  fp2_mul_wide(&t, &x->c[2], b);
  fp2_wide_add_xi(&r->c[0], &r->c[0], &t);
  fp2_mul_wide(&t, &x->c[2], a);
  fp2_wide_add(&r->c[2], &r->c[2], &t);
}

/* r += v t */
static void fp6_wide_add_v(fp6_wide *r, const fp6_wide *t) {
  fp2_wide_add_xi(&r->c[0], &r->c[0], &t->c[2]);
  fp2_wide_add(&r->c[1], &r->c[1], &t->c[0]);
  fp2_wide_add(&r->c[2], &r->c[2], &t->c[1]);
}

/* r = (low + v high) + (middle - low - high) w. Clobbers `low` and `middle`. */
static void finish_karatsuba(fp12 *r, fp6_wide *low, fp6_wide *middle, const fp6_wide *high) {
  for (int i = 0; i < 3; i++) fp2_wide_sub2(&middle->c[i], &middle->c[i], &low->c[i], &high->c[i]);
  fp6_wide_add_v(low, high);
  fp6_reduce(&r->c1, middle);
  fp6_reduce(&r->c0, low);
}

void fp12_mul(fp12 *r, const fp12 *a, const fp12 *b) {
  fp6_wide low, middle, high;
  fp6 a_sum, b_sum;
  fp6_add_lazy(&a_sum, &a->c0, &a->c1);
  fp6_add_lazy(&b_sum, &b->c0, &b->c1);
  fp6_mul_wide(&low, &a->c0, &b->c0);
  fp6_mul_wide(&high, &a->c1, &b->c1);
  fp6_mul_wide(&middle, &a_sum, &b_sum);
  finish_karatsuba(r, &low, &middle, &high);
}

/* With t = a0 a1, the square is (a0 - a1)(a0 - v a1) + t + v t, in (-23, 25), plus 2 t w. */
void fp12_sqr(fp12 *r, const fp12 *a) {
  fp6_wide t, low;
  fp6 left, right;
  for (int i = 0; i < 3; i++) fp2_sub(&left.c[i], &a->c0.c[i], &a->c1.c[i]);
  fp2_mul_xi(&right.c[0], &a->c1.c[2]);
  fp2_sub(&right.c[0], &a->c0.c[0], &right.c[0]);
  fp2_sub(&right.c[1], &a->c0.c[1], &a->c1.c[0]);
  fp2_sub(&right.c[2], &a->c0.c[2], &a->c1.c[1]);
  fp6_mul_wide(&t, &a->c0, &a->c1);
  fp6_mul_wide(&low, &left, &right);
  fp6_wide_add_v(&low, &t);
  for (int i = 0; i < 3; i++) {
    fp2_wide_add(&low.c[i], &low.c[i], &t.c[i]);
    fp2_wide_add(&t.c[i], &t.c[i], &t.c[i]);
  }
  fp6_reduce(&r->c0, &low);
  fp6_reduce(&r->c1, &t);
}

void fp12_mul_line(fp12 *f, const fp2 *a, const fp2 *b, const fp2 *c) {
  fp6_wide low, middle, high;
  fp6 f_sum;
  fp2 xi_c, b_plus_c;
  fp6_add_lazy(&f_sum, &f->c0, &f->c1);
  fp2_add_lazy(&b_plus_c, b, c);
  fp2_mul_xi(&xi_c, c); /* reduced, so `middle` strays from the exact sum, by less than 4 */
  fp6_mul_linear_wide(&low, &f->c0, a, b);
  fp2_mul_wide(&high.c[0], &f->c1.c[2], &xi_c);
  fp2_mul_wide(&high.c[1], &f->c1.c[0], c);
  fp2_mul_wide(&high.c[2], &f->c1.c[1], c);
  fp6_mul_linear_wide(&middle, &f_sum, a, &b_plus_c);
  finish_karatsuba(f, &low, &middle, &high);
}

/* With l = a + b v, the product is (f0 l + v^2 f1) + (f1 l + v f0) w. */
void fp12_mul_monic_line(fp12 *f, const fp2 *a, const fp2 *b) {
  fp6_wide t;
  fp6 low, high;
  fp6_mul_linear_wide(&t, &f->c0, a, b);
  fp6_reduce(&low, &t);
  fp6_mul_linear_wide(&t, &f->c1, a, b);
  fp6_reduce(&high, &t);

  fp2 *f0 = f->c0.c, *f1 = f->c1.c, xi_f02, xi_f11, xi_f12;
  fp2_mul_xi(&xi_f02, &f0[2]);
  fp2_mul_xi(&xi_f11, &f1[1]);
  fp2_mul_xi(&xi_f12, &f1[2]);
  fp2_add(&f0[2], &low.c[2], &f1[0]);
  fp2_add(&f1[0], &high.c[0], &xi_f02);
  fp2_add(&f1[1], &high.c[1], &f0[0]);
  fp2_add(&f1[2], &high.c[2], &f0[1]);
  fp2_add(&f0[0], &low.c[0], &xi_f11);
  fp2_add(&f0[1], &low.c[1], &xi_f12);
}

/* The adjugate over the norm. */
static void fp6_invert(fp6 *r, const fp6 *a) {
  const fp2 *x = a->c;
  fp2 xi_x1, xi_x2, adjugate[3], norm, t;
  fp2_mul_xi(&xi_x1, &x[1]);
  fp2_mul_xi(&xi_x2, &x[2]);
  fp2_mul_sub(&adjugate[0], &x[0], &x[0], &x[1], &xi_x2);
  fp2_mul_sub(&adjugate[1], &x[2], &xi_x2, &x[0], &x[1]);
  fp2_mul_sub(&adjugate[2], &x[1], &x[1], &x[0], &x[2]);
  fp2_mul_add(&norm, &xi_x2, &adjugate[1], &xi_x1, &adjugate[2]);
  fp2_mul(&t, &x[0], &adjugate[0]);
  fp2_add(&norm, &norm, &t);
  fp2_invert(&norm, &norm);
  for (int i = 0; i < 3; i++) fp2_mul(&r->c[i], &adjugate[i], &norm);
}

void fp12_invert(fp12 *r, const fp12 *a) {
  fp12 conjugate, norm;
  fp6_wide t;
  fp12_conjugate(&conjugate, a);
  fp12_mul(&norm, a, &conjugate);
  fp6_invert(&norm.c0, &norm.c0);
  fp6_mul_wide(&t, &conjugate.c0, &norm.c0);
  fp6_reduce(&r->c0, &t);
  fp6_mul_wide(&t, &conjugate.c1, &norm.c0);
  fp6_reduce(&r->c1, &t);
}

void fp12_conjugate(fp12 *r, const fp12 *a) {
  r->c0 = a->c0;
  for (int i = 0; i < 3; i++) fp2_neg(&r->c1.c[i], &a->c1.c[i]);
}

/* c0.c[i] belongs to w^(2i), and c1.c[i] to w^(2i + 1). */
void fp12_frobenius(fp12 *r, const fp12 *a) {
  for (int i = 0; i < 3; i++) {
    fp2_conjugate(&r->c0.c[i], &a->c0.c[i]);
    fp2_conjugate(&r->c1.c[i], &a->c1.c[i]);
    if (i > 0) fp2_mul(&r->c0.c[i], &r->c0.c[i], &FROBENIUS[2 * i - 1]);
    fp2_mul(&r->c1.c[i], &r->c1.c[i], &FROBENIUS[2 * i]);
  }
}

void fp12_set_one(fp12 *r) { *r = (fp12){.c0.c[0].c0 = fp_one}; }

limb fp12_equal(const fp12 *a, const fp12 *b) {
  limb equal = ~(limb)0;
  for (int i = 0; i < 3; i++) {
    equal &= fp2_equal(&a->c0.c[i], &b->c0.c[i]) & fp2_equal(&a->c1.c[i], &b->c1.c[i]);
  }
  return equal;
}

limb fp12_is_one(const fp12 *a) {
  fp12 one;
  fp12_set_one(&one);
  return fp12_equal(a, &one);
}

void fp12_move(fp12 *r, const fp12 *a, limb mask) {
  for (int i = 0; i < 3; i++) {
    fp2_move(&r->c0.c[i], &a->c0.c[i], mask);
    fp2_move(&r->c1.c[i], &a->c1.c[i], mask);
  }
}
