/* The integers modulo the group's order r. */
#ifndef CURVET_CURVE9767_SCALAR_H
#define CURVET_CURVE9767_SCALAR_H

#include "curvet/curve9767.h"
#include "modular/limb.h"

enum {
  SCALAR_BITS = 252,
  SCALAR_LIMBS = LIMBS_FOR(256),
  HALF_BITS = 126,
  HALF_LIMBS = LIMBS_FOR(128)
};

/* An integer below r, not in Montgomery form. */
typedef struct CURVET_MAY_ALIAS {
  limb limbs[SCALAR_LIMBS];
} scalar;

_Static_assert(sizeof(scalar) == sizeof(curvet_curve9767_scalar), "the public twin");

extern const limb curvet_curve9767_order[SCALAR_LIMBS];

static inline const scalar *scalar_in(const curvet_curve9767_scalar *a) {
  return (const scalar *)a;
}
static inline scalar *scalar_out(curvet_curve9767_scalar *r) { return (scalar *)r; }

static inline uint32_t limbs_bit(const limb *a, uint32_t position) {
  return (uint32_t)(a[position / LIMB_BITS] >> (position % LIMB_BITS)) & 1;
}

/* The paper's rule for secret scalars: 0 becomes 1. */
static inline void scalar_avoid_zero(curvet_curve9767_scalar *r) {
  limb *limbs = scalar_out(r)->limbs;
  limbs[0] |= limbs_is_zero(limbs, SCALAR_LIMBS) & 1;
}

/* A scalar as the sum of +-2^i for i below 252, modulo r. Bit i is set for plus. */
typedef struct {
  limb bits[SCALAR_LIMBS];
} scalar_signs;

#define scalar_to_signs curvet_curve9767_scalar_to_signs
void scalar_to_signs(scalar_signs *r, const curvet_curve9767_scalar *k);

/* A scalar as +-numerator / denominator modulo r. Both are below 2^126; the denominator is not 0.
 */
typedef struct {
  curvet_curve9767_scalar numerator, denominator;
  bool negative;
} scalar_fraction;

#define scalar_to_fraction_vartime curvet_curve9767_scalar_to_fraction_vartime
void scalar_to_fraction_vartime(scalar_fraction *r, const curvet_curve9767_scalar *k);

#endif
