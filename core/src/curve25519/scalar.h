/* Integers modulo l, the order of the prime subgroup. Operands and results are below l, unless a
 * comment says otherwise. A result may be the same object as an operand. */
#ifndef CURVET_CURVE25519_SCALAR_H
#define CURVET_CURVE25519_SCALAR_H

#include "modular/limb.h"

#define SCALAR_BYTES 32
#define SCALAR_LIMBS LIMBS_FOR(256)

typedef struct {
  limb limbs[SCALAR_LIMBS];
} scalar;

/* Reads any little-endian integer modulo l. Returns the mask of its being below l. */
limb curvet_scalar25519_from_bytes(scalar *r, const uint8_t in[SCALAR_BYTES]);
void curvet_scalar25519_from_wide(scalar *r, const uint8_t in[2 * SCALAR_BYTES]);
void curvet_scalar25519_to_bytes(uint8_t out[SCALAR_BYTES], const scalar *a);

void curvet_scalar25519_add(scalar *r, const scalar *a, const scalar *b);
void curvet_scalar25519_sub(scalar *r, const scalar *a, const scalar *b);
void curvet_scalar25519_mul(scalar *r, const scalar *a, const scalar *b);
void curvet_scalar25519_halve(scalar *r, const scalar *a);
/* The inverse of zero is zero. */
void curvet_scalar25519_invert(scalar *r, const scalar *a);

static inline limb scalar_is_zero(const scalar *a) { return limbs_is_zero(a->limbs, SCALAR_LIMBS); }

/* The scalar of an X25519 private key (RFC 7748): a multiple of 8 whose top bit is bit 254. */
static inline void scalar_from_clamped(scalar *r, const uint8_t in[SCALAR_BYTES]) {
  limbs_from_le(r->limbs, SCALAR_LIMBS, in, SCALAR_BYTES);
  r->limbs[0] &= ~(limb)7;
  r->limbs[SCALAR_LIMBS - 1] &= ~(limb)0 >> 1;
  r->limbs[SCALAR_LIMBS - 1] |= (limb)1 << (LIMB_BITS - 2);
}

#endif
