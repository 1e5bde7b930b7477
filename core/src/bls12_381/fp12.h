/* The top of the tower: Fp6 = Fp2[v] / (v^3 - xi) and Fp12 = Fp6[w] / (w^2 - v).
 * All is constant time, and a result may be an operand. */
#ifndef CURVET_BLS12_381_FP12_H
#define CURVET_BLS12_381_FP12_H

#include "bls12_381/fp2.h"

typedef struct CURVET_MAY_ALIAS {
  fp2 c[3];
} fp6;

typedef struct CURVET_MAY_ALIAS {
  fp6 c0, c1;
} fp12;

void fp12_set_one(fp12 *r) SYMBOL(fp12_set_one);
limb fp12_equal(const fp12 *a, const fp12 *b) SYMBOL(fp12_equal);
limb fp12_is_one(const fp12 *a) SYMBOL(fp12_is_one);
void fp12_move(fp12 *r, const fp12 *a, limb mask) SYMBOL(fp12_move);

void fp12_mul(fp12 *r, const fp12 *a, const fp12 *b) SYMBOL(fp12_mul);
void fp12_sqr(fp12 *r, const fp12 *a) SYMBOL(fp12_sqr);
void fp12_invert(fp12 *r, const fp12 *a) SYMBOL(fp12_invert);
/* r = a^(p^6), which in the cyclotomic subgroup is 1 / a. */
void fp12_conjugate(fp12 *r, const fp12 *a) SYMBOL(fp12_conjugate);
/* r = a^p */
void fp12_frobenius(fp12 *r, const fp12 *a) SYMBOL(fp12_frobenius);

/* Multiplies f by a line of the Miller loop, a + b v + c v w; in the second, c is 1. */
void fp12_mul_line(fp12 *f, const fp2 *a, const fp2 *b, const fp2 *c) SYMBOL(fp12_mul_line);
void fp12_mul_monic_line(fp12 *f, const fp2 *a, const fp2 *b) SYMBOL(fp12_mul_monic_line);

/* a^2 and a^z, where a^(p^4 - p^2 + 1) = 1. Any other a gives a meaningless element. */
void cyclotomic_sqr(fp12 *r, const fp12 *a) SYMBOL(cyclotomic_sqr);
void cyclotomic_pow_z(fp12 *r, const fp12 *a) SYMBOL(cyclotomic_pow_z);

/* r = f^(3 (p^12 - 1) / order) */
void final_exponentiation(fp12 *r, const fp12 *f) SYMBOL(final_exponentiation);

#endif
