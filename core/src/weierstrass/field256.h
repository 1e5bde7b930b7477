/* The types of field256.inc. */
#ifndef CURVET_WEIERSTRASS_FIELD256_H
#define CURVET_WEIERSTRASS_FIELD256_H

#include "modular/limb.h"

enum { FE_BITS = 256, FE_SIZE = 32, FE_LIMBS = LIMBS_FOR(FE_BITS) };
enum { FE_UNIFORM_SIZE = 48 }; /* RFC 9380's L */
enum { POINT_SIZE = 1 + FE_SIZE };

/* x R mod p, below p. R is the field's choice: 2^256 for Montgomery's form, or 1. */
typedef struct {
  limb v[FE_LIMBS];
} fe;

typedef struct {
  fe x, y, z;
} point;

/* A step of an addition chain: square the last result so many times, and multiply by the result
 * with this number. The base has number 0. */
typedef struct {
  uint8_t squarings, factor;
} chain_step;

#endif
