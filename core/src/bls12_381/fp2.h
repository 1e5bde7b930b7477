/* Fp2 beyond its kernels. Functions with a twin in fp.h have its contract. */
#ifndef CURVET_BLS12_381_FP2_H
#define CURVET_BLS12_381_FP2_H

#include "bls12_381/fp.h"

extern const fp2 fp2_one SYMBOL(fp2_one);

static inline limb fp2_is_zero(const fp2 *a) { return fp_is_zero(&a->c0) & fp_is_zero(&a->c1); }

static inline limb fp2_equal(const fp2 *a, const fp2 *b) {
  return fp_equal(&a->c0, &b->c0) & fp_equal(&a->c1, &b->c1);
}

static inline void fp2_move(fp2 *r, const fp2 *a, limb mask) {
  fp_move(&r->c0, &a->c0, mask);
  fp_move(&r->c1, &a->c1, mask);
}

static inline void fp2_neg(fp2 *r, const fp2 *a) {
  static const fp2 zero = {{{0}}, {{0}}};
  fp2_sub(r, &zero, a);
}

static inline void fp2_conjugate(fp2 *r, const fp2 *a) {
  r->c0 = a->c0;
  fp_neg(&r->c1, &a->c1);
}

static inline void fp2_half(fp2 *r, const fp2 *a) {
  fp_half(&r->c0, &a->c0);
  fp_half(&r->c1, &a->c1);
}

static inline void fp2_scale(fp2 *r, const fp2 *a, unsigned k) {
  fp_scale(&r->c0, &a->c0, k);
  fp_scale(&r->c1, &a->c1, k);
}

/* k may not be a half of r. */
static inline void fp2_mul_fp(fp2 *r, const fp2 *a, const fp *k) {
  fp_mul(&r->c0, &a->c0, k);
  fp_mul(&r->c1, &a->c1, k);
}

static inline void fp2_norm(fp *r, const fp2 *a) { fp_mul_add(r, &a->c0, &a->c0, &a->c1, &a->c1); }

static inline limb fp2_is_square(const fp2 *a) {
  fp norm;
  fp2_norm(&norm, a);
  return fp_is_square(&norm);
}

/* r = 1 / a, given the inverse of its norm. */
static inline void fp2_invert_by_norm(fp2 *r, const fp2 *a, const fp *inverse_norm) {
  fp2_mul_fp(r, a, inverse_norm);
  fp_neg(&r->c1, &r->c1);
}

void fp2_mul_add(fp2 *r, const fp2 *a, const fp2 *b, const fp2 *c, const fp2 *d)
    SYMBOL(fp2_mul_add);
void fp2_mul_sub(fp2 *r, const fp2 *a, const fp2 *b, const fp2 *c, const fp2 *d)
    SYMBOL(fp2_mul_sub);
void fp2_mul_add_sqr(fp2 *r, const fp2 *a, const fp2 *b, const fp2 *e) SYMBOL(fp2_mul_add_sqr);
void fp2_invert(fp2 *r, const fp2 *a) SYMBOL(fp2_invert);
void fp2_sqrt_ratios(fp2 *r, limb *is_square, const fp2 *u, const fp2 *v, size_t count)
    SYMBOL(fp2_sqrt_ratios);

/* Zcash's order puts c1 first; RFC 9380's puts c0 first. The same goes for their signs. */
limb fp2_read(fp2 *r, const uint8_t in[2 * FP_SIZE]) SYMBOL(fp2_read);
void fp2_write(uint8_t out[2 * FP_SIZE], const fp2 *a) SYMBOL(fp2_write);
limb fp2_is_high(const fp2 *a) SYMBOL(fp2_is_high);
void fp2_from_uniform(fp2 *r, const uint8_t in[2 * FP_UNIFORM_SIZE]) SYMBOL(fp2_from_uniform);
limb fp2_sgn0(const fp2 *a) SYMBOL(fp2_sgn0);

#endif
