/* The folder's tuned kernels, and the choice of them. */
#ifndef CURVET_RESEARCH_FIELD_BACK_END_H
#define CURVET_RESEARCH_FIELD_BACK_END_H

#include "research/field/kernels.h"

/* See kernels.S. */
void curvet_field_add_strip_adx(limb *t, const limb *a, const limb *b, size_t rows);

/* The product of curvet_field_long_product, into an r whose first b_count limbs are zero. */
void curvet_field_long_product_adx(limb *r, const limb *a, size_t a_count, const limb *b,
                                   size_t b_count);
#define LONG_PRODUCT_KERNEL CPU_CHOOSE(ADX, curvet_field_long_product_adx, long_product_portable)

/* Replaces the kernels that have a twin with MULX and ADX, and lowers zero_limbs to what they skip.
 */
void curvet_field_use_adx(prime_field *f);
#define USE_TUNED_KERNELS(f) CPU_CHOOSE(ADX, curvet_field_use_adx(f), (void)0)

/* curvet_field_power_public, for a prime of this many limbs with a spare bit. */
enum { FIELD_IFMA_POWER_LIMBS = 16 };
void curvet_field_power_ifma(limb *r, const limb *a, const limb *e, size_t count,
                             const prime_field *f);
#define WIDE_POWER_KERNEL CPU_CHOOSE(IFMA, curvet_field_power_ifma, power_portable)

#endif
