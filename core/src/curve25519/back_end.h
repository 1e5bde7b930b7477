/* The folder's kernels, and the choice among their back ends. Each tuned one has the contract of
 * its portable twin, which is private to the file that uses the kernel. */
#ifndef CURVET_CURVE25519_BACK_END_H
#define CURVET_CURVE25519_BACK_END_H

#include "base/bytes.h"
#include "curve25519/montgomery.h"

/* Little-endian integers of 256 bits. The 32-bit targets share their loops with other code. */
#if LIMB_BITS == 64
#define load_256(limbs, in) bytes_copy(limbs, in, 32)
#define store_256(out, limbs) bytes_copy(out, limbs, 32)
#else
#define load_256(limbs, in) limbs_from_le(limbs, LIMBS_FOR(256), in, 32)
#define store_256(out, limbs) limbs_to_le(out, 32, limbs)
#endif

/* The armv6m/ and armv7em/ folders define the field's sums and products under their plain names. */
#if defined(CURVET_THUMB1) || defined(CURVET_THUMB2_DSP)
#define FE_HAS_ASSEMBLY
#endif

void curvet_fe25519_mul_adx(fe *r, const fe *a, const fe *b);
#define FE_MUL_KERNEL CPU_CHOOSE(ADX, curvet_fe25519_mul_adx, mul_portable)

void curvet_fe25519_square_times_adx(fe *r, const fe *a, size_t count);
#define FE_SQUARE_TIMES_KERNEL \
  CPU_CHOOSE(ADX, curvet_fe25519_square_times_adx, square_times_portable)

void curvet_scalar25519_mul_and_divide_adx(scalar *r, const scalar *a, const scalar *b);
#define SCALAR_MUL_KERNEL \
  CPU_CHOOSE(ADX, curvet_scalar25519_mul_and_divide_adx, mul_and_divide_portable)

void curvet_edwards25519_double_times_adx(edwards_point *r, const edwards_point *a, size_t count);
#define DOUBLE_TIMES_KERNEL \
  CPU_CHOOSE(ADX, curvet_edwards25519_double_times_adx, double_times_portable)

void curvet_edwards25519_accumulate_adx(edwards_point *r, const edwards_affine_addend *b,
                                        const fe *b_z);
#define ACCUMULATE_KERNEL CPU_CHOOSE(ADX, curvet_edwards25519_accumulate_adx, accumulate_portable)

void curvet_edwards25519_look_up_avx2(edwards_addend *r, const edwards_addend *table, int digit);
#define LOOK_UP_KERNEL CPU_CHOOSE(AVX2, curvet_edwards25519_look_up_avx2, look_up_portable)

void curvet_edwards25519_mulgen_many_avx2(edwards_point *r, const scalar *k, size_t count);
void curvet_edwards25519_mulgen_many_ifma(edwards_point *r, const scalar *k, size_t count);
#define MULGEN_MANY_KERNEL                                          \
  CPU_CHOOSE(AVX2,                                                  \
             CPU_CHOOSE(IFMA, curvet_edwards25519_mulgen_many_ifma, \
                        curvet_edwards25519_mulgen_many_avx2),      \
             mulgen_many_portable)

/* These do as many of the first products as suit their lanes, and return how many. */
size_t curvet_edwards25519_mul_many_avx2(edwards_product *const *products, size_t count);
size_t curvet_edwards25519_mul_many_ifma(edwards_product *const *products, size_t count);
#define MUL_IN_LANES(products, count)                                  \
  CPU_CHOOSE(IFMA, curvet_edwards25519_mul_many_ifma(products, count), \
             CPU_CHOOSE(AVX2, curvet_edwards25519_mul_many_avx2(products, count), 0))

void curvet_x25519_ladder_step_armv7em(montgomery_ladder *l, const fe *base, limb swap);
#ifdef CURVET_THUMB2_DSP
#define LADDER_STEP_KERNEL curvet_x25519_ladder_step_armv7em
#else
#define LADDER_STEP_KERNEL ladder_step_portable
#endif

/* `count` steps, at least one, which swap by the bits of `swaps` from the top down. The ladder's
 * coordinates, in and out, are below 2^255 + 2^11. */
void curvet_x25519_ladder_steps_adx(montgomery_ladder *l, const fe *base, limb swaps, size_t count);

void curvet_x25519_ladder_adx(montgomery_ladder *l, const fe *base, const scalar *k,
                              const curvet_progress *progress);
void curvet_x25519_ladder_ifma(montgomery_ladder *l, const fe *base, const scalar *k,
                               const curvet_progress *progress);
#define LADDER_KERNEL                         \
  CPU_CHOOSE(IFMA, curvet_x25519_ladder_ifma, \
             CPU_CHOOSE(ADX, curvet_x25519_ladder_adx, ladder_by_steps))

#endif
