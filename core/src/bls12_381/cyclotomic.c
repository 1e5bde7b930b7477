/* Powers in the cyclotomic subgroup of Fp12, and the final exponentiation that leads there.
 *
 * With s = w^3, an element is A + B w + C w^2 over Fp4 = Fp2[s] / (s^2 - xi). Its square is
 * (3 A^2 - 2 conj A) + (3 s C^2 + 2 conj B) w + (3 B^2 - 2 conj C) w^2 (Granger and Scott, "Faster
 * Squaring in the Cyclotomic Subgroup of Sixth Degree Extensions"). B and C do not depend on A, and
 * determine it (Karabina, "Squaring in cyclotomic subgroups"). */
#include "bls12_381/fp12.h"

#define A0 c0.c[0]
#define A1 c1.c[1]
#define B0 c1.c[0]
#define B1 c0.c[2]
#define C0 c0.c[1]
#define C1 c1.c[2]

/* (r0 + r1 s) = (x0 + x1 s)^2. In units of p^2, both halves of r0 are in (-0.25, 6.25), of r1 in
 * (-4.5, 2.25), and of xi r1 in (-8.5, 4.25): xi times a wide square is in (-0.25, 2), (0, 4.25).
 */
static void fp4_sqr_wide(fp2_wide *r0, fp2_wide *r1, const fp2 *x0, const fp2 *x1) {
  fp2 sum;
  fp2_wide x1_squared;
  fp2_add(&sum, x0, x1);
  fp2_sqr_wide(r0, x0);
  fp2_sqr_wide(&x1_squared, x1);
  fp2_sqr_wide(r1, &sum);
  fp2_wide_sub2(r1, r1, r0, &x1_squared);
  fp2_wide_add_xi(r0, r0, &x1_squared);
}

/* Sets B and C alone. */
static void compressed_sqr(fp12 *r, const fp12 *a) {
  static const fp2_wide zero;
  fp2_wide bb0, bb1, cc0, cc1, xi_cc1;
  fp4_sqr_wide(&bb0, &bb1, &a->B0, &a->B1);
  fp4_sqr_wide(&cc0, &cc1, &a->C0, &a->C1);
  fp2_wide_add_xi(&xi_cc1, &zero, &cc1);
  fp2_reduce_3t_plus_2a(&r->B0, &xi_cc1, &a->B0);
  fp2_reduce_3t_minus_2a(&r->B1, &cc0, &a->B1);
  fp2_reduce_3t_minus_2a(&r->C0, &bb0, &a->C0);
  fp2_reduce_3t_plus_2a(&r->C1, &bb1, &a->C1);
}

void cyclotomic_sqr(fp12 *r, const fp12 *a) {
  fp2_wide aa0, aa1;
  fp4_sqr_wide(&aa0, &aa1, &a->A0, &a->A1);
  fp2_reduce_3t_minus_2a(&r->A0, &aa0, &a->A0);
  fp2_reduce_3t_plus_2a(&r->A1, &aa1, &a->A1);
  compressed_sqr(r, a);
}

/* Writes A1 as the fraction f->A1 / f->A0: (xi C1^2 + 3 C0^2 - 2 B1) / 4 B0, or 2 C0 C1 / B1 where
 * B0 = 0. B is 0 only for f = 1, and then so is A1. */
static void begin_decompression(fp12 *f) {
  fp2 t, u;
  fp2_mul_xi(&t, &f->C1);
  fp2_scale(&u, &f->C0, 3);
  fp2_mul_add(&f->A1, &t, &f->C1, &u, &f->C0);
  fp2_sub(&f->A1, &f->A1, &f->B1);
  fp2_sub(&f->A1, &f->A1, &f->B1);
  fp2_scale(&f->A0, &f->B0, 4);

  limb exceptional = fp2_is_zero(&f->B0);
  fp2_add_lazy(&t, &f->C0, &f->C0);
  fp2_mul(&t, &t, &f->C1);
  fp2_move(&f->A1, &t, exceptional);
  fp2_move(&f->A0, &f->B1, exceptional);
}

/* A0 = xi (2 A1^2 + B0 C1 - 3 B1 C0) + 1 */
static void finish_decompression(fp12 *f, const fp2 *inverse_denominator) {
  fp2 t, u;
  fp2_mul(&f->A1, &f->A1, inverse_denominator);
  fp2_scale(&t, &f->B1, 3);
  fp2_mul_sub(&t, &f->B0, &f->C1, &t, &f->C0);
  fp2_sqr(&u, &f->A1);
  fp2_add(&t, &t, &u);
  fp2_add(&t, &t, &u);
  fp2_mul_xi(&f->A0, &t);
  fp_add(&f->A0.c0, &f->A0.c0, &fp_one);
}

/* Three powers of one element, with one inversion. Either all of them are 1 or none is, because
 * the group's order is odd. */
static void decompress_three(fp12 f[3]) {
  fp2 first_two, inverse, t, u;
  for (int i = 0; i < 3; i++) begin_decompression(&f[i]);
  fp2_mul(&first_two, &f[0].A0, &f[1].A0);
  fp2_mul(&inverse, &first_two, &f[2].A0);
  fp2_invert(&inverse, &inverse);
  fp2_mul(&t, &inverse, &first_two);
  fp2_mul(&inverse, &inverse, &f[2].A0);
  finish_decompression(&f[2], &t);
  fp2_mul(&t, &inverse, &f[1].A0);
  fp2_mul(&u, &inverse, &f[0].A0);
  finish_decompression(&f[0], &t);
  finish_decompression(&f[1], &u);
}

/* a = a^(2^bits - 1) */
static void pow_all_ones(fp12 *a, int bits) {
  fp12 inverse;
  fp12_conjugate(&inverse, a);
  for (int i = 0; i < bits; i++) cyclotomic_sqr(a, a);
  fp12_mul(a, a, &inverse);
}

/* -z = 2^16 + 2^48 + 2^57 * 7 * 15 */
void cyclotomic_pow_z(fp12 *r, const fp12 *a) {
  static const uint8_t RUNS[3] = {16, 48 - 16, 57 - 48};
  fp12 powers[3];
  for (int k = 0; k < 3; k++) {
    compressed_sqr(&powers[k], k == 0 ? a : &powers[k - 1]);
    for (int i = 1; i < RUNS[k]; i++) compressed_sqr(&powers[k], &powers[k]);
  }
  decompress_three(powers);
  pow_all_ones(&powers[2], 3);
  pow_all_ones(&powers[2], 4);
  fp12_mul(r, &powers[0], &powers[1]);
  fp12_mul(r, r, &powers[2]);
  fp12_conjugate(r, r);
}

/* r = a^(z - 1). r may not be a. */
static void pow_z_minus_1(fp12 *r, const fp12 *a) {
  fp12 inverse;
  fp12_conjugate(&inverse, a);
  cyclotomic_pow_z(r, a);
  fp12_mul(r, r, &inverse);
}

/* The exponent is (p^6 - 1)(p^2 + 1) times (z - 1)^2 (z + p)(z^2 + p^2 - 1) + 3 (Hayashida,
 * Hayasaka and Teruya, "Efficient Final Exponentiation via Cyclotomic Structure for Pairings over
 * Families of Elliptic Curves"). */
void final_exponentiation(fp12 *r, const fp12 *f) {
  fp12 m, a, b;
  fp12_invert(&a, f);
  fp12_conjugate(&m, f);
  fp12_mul(&m, &m, &a);
  fp12_frobenius(&a, &m);
  fp12_frobenius(&a, &a);
  fp12_mul(&m, &m, &a); /* cyclotomic from here on */

  pow_z_minus_1(&b, &m);
  pow_z_minus_1(&a, &b);
  cyclotomic_pow_z(&b, &a);
  fp12_frobenius(&a, &a);
  fp12_mul(&a, &a, &b); /* m^((z - 1)^2 (z + p)) */

  cyclotomic_sqr(&b, &m);
  fp12_mul(r, &b, &m);
  cyclotomic_pow_z(&b, &a);
  cyclotomic_pow_z(&b, &b);
  fp12_mul(r, r, &b);
  fp12_conjugate(&b, &a);
  fp12_mul(r, r, &b);
  fp12_frobenius(&a, &a);
  fp12_frobenius(&a, &a);
  fp12_mul(r, r, &a);
}
