/* Montgomery arithmetic modulo an odd integer that is given at run time, with R = 2^bits.
 * Constant time in the modulus and in every operand; only the width is public. */
#ifndef CURVET_MODULAR_MODULUS_H
#define CURVET_MODULAR_MODULUS_H

#include "modular/limb.h"

/* A width is a multiple of MODULUS_BLOCK_BITS. */
#define MODULUS_BLOCK_BITS 512
#define MODULUS_MAX_BITS 4096
#define MODULUS_MAX_LIMBS LIMBS_FOR(MODULUS_MAX_BITS)

/* Limbs past the width of the modulus in use are ignored. */
typedef struct CURVET_MAY_ALIAS {
  limb w[MODULUS_MAX_LIMBS];
} integer;

typedef struct CURVET_MAY_ALIAS {
  size_t count; /* the width, in limbs */
  limb m0;      /* -1 / m modulo 2^LIMB_BITS */
  integer m;
  integer rr;      /* R^2 mod m */
  integer wide_rr; /* the same for R = 2^(520 bits / 512), which 52-bit digits need */
} modulus;

/* For odd m with 2^low_bits < m < 2^bits. `low_bits` is public; the higher, the faster. */
void curvet_modulus_init(modulus *r, const integer *m, size_t bits, size_t low_bits);

/* r = a b / R mod m, below m, for a < m and any b. r may be a or b. */
void curvet_modulus_mul(integer *r, const integer *a, const integer *b, const modulus *m);

/* r = x mod m, for x of `count` limbs, at most twice the width. */
void curvet_modulus_reduce(integer *r, const limb *x, size_t count, const modulus *m);

/* r = a b + c, in 2 count limbs, for operands of `count` limbs. r may not overlap them. */
void curvet_limbs_mul_add(limb *r, const limb *a, const limb *b, const limb *c, size_t count);

#endif
