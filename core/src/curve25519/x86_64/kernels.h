/* The x86-64 twins of the portable kernels. Those named _adx need CURVET_CPU_ADX. */
#ifndef CURVET_CURVE25519_X86_64_KERNELS_H
#define CURVET_CURVE25519_X86_64_KERNELS_H

#include "curve25519/montgomery.h"

void curvet_fe25519_mul_adx(fe *r, const fe *a, const fe *b);
void curvet_fe25519_square_times_adx(fe *r, const fe *a, size_t count);
void curvet_edwards25519_double_times_adx(edwards_point *r, const edwards_point *a, size_t count);
void curvet_edwards25519_accumulate_adx(edwards_point *r, const edwards_affine_addend *b,
                                        const fe *b_z);
void curvet_x25519_ladder_step_adx(montgomery_ladder *ladder, const fe *base);

/* Both need CURVET_CPU_AVX2. */
void curvet_edwards25519_look_up_avx2(edwards_addend *r, const edwards_addend *table, int digit);
void curvet_edwards25519_look_up_affine_avx2(edwards_addend *r, const edwards_affine_addend *table,
                                             int digit);

#endif
