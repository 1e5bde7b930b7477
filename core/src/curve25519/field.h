/* The field of p = 2^255 - 19.
 *
 * An element is any integer below 2^256, in full limbs, so no operation has a bound to respect.
 * A result may be the same object as an operand. Predicates return masks. */
#ifndef CURVET_CURVE25519_FIELD_H
#define CURVET_CURVE25519_FIELD_H

#include "modular/limb.h"

#define FE_BYTES 32
#define FE_LIMBS LIMBS_FOR(256)

/* Goes before a loop over limbs. The 32-bit targets would rather have the space. */
#if LIMB_BITS == 64
#define UNROLL_LIMBS _Pragma("GCC unroll 4")
#else
#define UNROLL_LIMBS
#endif

typedef struct CURVET_MAY_ALIAS {
  limb limbs[FE_LIMBS];
} fe;

#define FE_SMALL(value) (&(const fe){{value}})

/* Ignores the top bit, and accepts the integers from p to 2^255 - 1. */
void curvet_fe25519_from_bytes(fe *r, const uint8_t in[FE_BYTES]);
/* Writes the least residue, little-endian. */
void curvet_fe25519_to_bytes(uint8_t out[FE_BYTES], const fe *a);

void curvet_fe25519_add(fe *r, const fe *a, const fe *b);
void curvet_fe25519_sub(fe *r, const fe *a, const fe *b);
void curvet_fe25519_mul(fe *r, const fe *a, const fe *b);
/* For b < 2^24. */
void curvet_fe25519_mul_small(fe *r, const fe *a, uint32_t b);
/* Squares `count` times, at least once. */
void curvet_fe25519_square_times(fe *r, const fe *a, size_t count);

/* The inverse of zero is zero. */
void curvet_fe25519_invert(fe *r, const fe *a);
/* Writes top / bottom, or zero for a zero `bottom`. */
void curvet_fe25519_ratio_to_bytes(uint8_t out[FE_BYTES], const fe *top, const fe *bottom);

/* SQRT_RATIO_M1 of RFC 9496: the even root of u / v, if there is one, and else that of
 * sqrt(-1) u / v. Returns whether u / v was a square. For v = 0 the root is 0, and the answer is
 * whether u = 0. */
limb curvet_fe25519_sqrt_ratio(fe *r, const fe *u, const fe *v);

/* Zero is not counted as a square. */
limb curvet_fe25519_is_nonzero_square(const fe *a);
limb curvet_fe25519_is_zero(const fe *a);
limb curvet_fe25519_equal(const fe *a, const fe *b);
/* The parity of the least residue, which the RFCs call its sign. */
limb curvet_fe25519_is_odd(const fe *a);

/* r = mask ? -r : r */
void curvet_fe25519_negate_if(fe *r, limb mask);

/* Short names, for formulas. */
#define fe_from_bytes curvet_fe25519_from_bytes
#define fe_to_bytes curvet_fe25519_to_bytes
#define fe_add curvet_fe25519_add
#define fe_sub curvet_fe25519_sub
#define fe_mul curvet_fe25519_mul
#define fe_mul_small curvet_fe25519_mul_small
#define fe_square_times curvet_fe25519_square_times
#define fe_invert curvet_fe25519_invert
#define fe_ratio_to_bytes curvet_fe25519_ratio_to_bytes
#define fe_sqrt_ratio curvet_fe25519_sqrt_ratio
#define fe_is_nonzero_square curvet_fe25519_is_nonzero_square
#define fe_is_zero curvet_fe25519_is_zero
#define fe_equal curvet_fe25519_equal
#define fe_is_odd curvet_fe25519_is_odd
#define fe_negate_if curvet_fe25519_negate_if

static inline void fe_square(fe *r, const fe *a) { fe_square_times(r, a, 1); }
static inline void fe_negate(fe *r, const fe *a) {
  static const fe zero = {{0}};
  fe_sub(r, &zero, a);
}
static inline void fe_make_even(fe *r) { fe_negate_if(r, fe_is_odd(r)); }

/* r = mask ? a : r */
static inline void fe_move(fe *r, const fe *a, limb mask) {
  limbs_move(r->limbs, a->limbs, FE_LIMBS, mask);
}

static inline void fe_swap_if(fe *a, fe *b, limb mask) {
  UNROLL_LIMBS for (size_t i = 0; i < FE_LIMBS; i++) {
    limb difference = mask & (a->limbs[i] ^ b->limbs[i]);
    a->limbs[i] ^= difference;
    b->limbs[i] ^= difference;
  }
}

#endif
