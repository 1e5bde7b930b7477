/* Integers modulo the order of the groups, and their digits for GLV and GLS multiplication. */
#ifndef CURVET_BLS12_381_SCALAR_H
#define CURVET_BLS12_381_SCALAR_H

#include "bls12_381/kernels.h"
#include "curvet/bls12_381.h"

/* The curve's seed z is negative. */
#define MINUS_Z UINT64_C(0xD201000000010000)

#define SCALAR_BITS 255
#define SCALAR_LIMBS LIMBS_FOR(SCALAR_BITS)

/* The integer itself, below the order: not a Montgomery form. */
typedef struct CURVET_MAY_ALIAS {
  limb v[SCALAR_LIMBS];
} scalar;

#define GLS_COLUMNS 65
#define GLS_TABLE_SIZE 8

/* With Z = -z, k + was_even is the sum of +-2^i (1 + e1 Z + e2 Z^2 + e3 Z^3) over the columns i.
 * Bits 0 to 2 of a column are e1 to e3, and bit 3 asks for the minus, which the top column never
 * does. */
typedef struct {
  uint8_t column[GLS_COLUMNS];
  uint8_t was_even;
} gls_digits;

void scalar_recode(gls_digits *r, const scalar *k) SYMBOL(scalar_recode);

#endif
