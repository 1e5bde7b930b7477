/* What the files of the field share, and what other reductions can be built from. */
#ifndef CURVET_RESEARCH_FIELD_KERNELS_H
#define CURVET_RESEARCH_FIELD_KERNELS_H

#include "research/field/field.h"

/* For any width. Those of GF(p^2) call the field's kernels for GF(p), whichever they are. */
extern const field_kernels curvet_field_portable;

/* Long products are made in strips of this many limbs. */
enum { STRIP = 8 };

/* r = a b, in a_count + b_count limbs. a_count is a multiple of STRIP, and r overlaps neither. */
void curvet_field_long_product(limb *r, const limb *a, size_t a_count, const limb *b,
                               size_t b_count);

/* The table of odd powers and its walk, for elements of `width` limbs: see field_power_public. */
typedef struct {
  field_binary *mul;
  field_unary *square;
  size_t width;
} field_group;

void curvet_field_group_power(limb *r, const limb *a, const limb *e, size_t count,
                              const field_group *group, const prime_field *f);

#endif
