/* Division and the Jacobi symbol modulo any odd m, by divsteps.
 *
 * Integers are LIMBS_FOR(bits) limbs, with x and m below 2^bits. Constant time in all of them, m
 * included; `bits` is public. `scratch` has DIVSTEPS_SCRATCH(bits) limbs and is left wiped. */
#ifndef CURVET_MODULAR_DIVSTEPS_H
#define CURVET_MODULAR_DIVSTEPS_H

#include "modular/limb.h"

#define DIVSTEPS_MAX_BITS 4096
#define DIVSTEPS_SCRATCH(bits) (5 * ((bits) / (LIMB_BITS - 4) + 2))

/* r = a / x mod m, for 0 <= a < m. Returns the mask of gcd(x, m) = 1; where that is clear, as for
 * x = 0, r is 0. To invert, pass a = 1, or a = R^2 in Montgomery form. r may be a or x. */
limb curvet_divsteps_divide(limb *r, const limb *a, const limb *x, const limb *m, size_t bits,
                            limb *scratch);

/* The Jacobi symbol (x / m): 1, -1 or 0. For prime m it is the Legendre symbol, and a Montgomery
 * factor 2^(even) does not change it. */
int curvet_divsteps_jacobi(const limb *x, const limb *m, size_t bits, limb *scratch);

/* The same two in full precision, one step at a time: many times slower, but small, and resting
 * only on the published bound of Bernstein and Yang. */
limb curvet_divsteps_divide_stepwise(limb *r, const limb *a, const limb *x, const limb *m,
                                     size_t bits, limb *scratch);
int curvet_divsteps_jacobi_stepwise(const limb *x, const limb *m, size_t bits, limb *scratch);

#endif
