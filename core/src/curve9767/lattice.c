/* Half-size scalars for verification. */
#include "curve9767/scalar.h"

/* A vector (remainder, +-cofactor) of the lattice {(x, y): x = k y mod r}. */
typedef struct {
  limb remainder[SCALAR_LIMBS], cofactor[HALF_LIMBS];
} lattice_vector;

static bool is_shorter_vartime(const lattice_vector *a, const lattice_vector *b) {
  int i = SCALAR_LIMBS - 1;
  while (i > 0 && a->remainder[i] == b->remainder[i]) i--;
  return a->remainder[i] < b->remainder[i];
}

static bool is_half_size_vartime(const lattice_vector *a) {
  limb excess = a->remainder[HALF_LIMBS - 1] >> HALF_BITS % LIMB_BITS;
  for (int i = HALF_LIMBS; i < SCALAR_LIMBS; i++) excess |= a->remainder[i];
  return excess == 0;
}

/* r = a * 2^shift, which must fit. r may be a. */
CURVET_INLINE void shift_left(limb *r, const limb *a, int count, int shift) {
  for (int i = count - 1; i > 0; i--)
    r[i] = a[i] << shift | a[i - 1] >> 1 >> (LIMB_BITS - 1 - shift);
  r[0] = a[0] << shift;
}

/* The largest s below LIMB_BITS for which the top limbs alone show that b 2^s <= a; at least 0. */
static int safe_shift_vartime(const limb *a, const limb *b) {
  int top = SCALAR_LIMBS - 1;
  while (a[top] == 0) top--;
  limb a_top = a[top], b_top = b[top];
  if (a_top >> (LIMB_BITS / 2) == 0) {
    a_top = a_top << (LIMB_BITS / 2) | a[top - 1] >> (LIMB_BITS / 2);
    b_top = b_top << (LIMB_BITS / 2) | b[top - 1] >> (LIMB_BITS / 2);
  }
  int shift = 0;
  while ((a_top >>= 1) > b_top) shift++;
  return shift;
}

/* Reduces the lattice by Euclid's algorithm, stopped halfway (Antipa et al., "Accelerated
 * Verification of ECDSA Signatures"). The two cofactors have opposite signs, and always
 * long.remainder * short.cofactor + short.remainder * long.cofactor = r. The longer remainder never
 * falls below 2^126, so the shorter vector's cofactor stays below r / 2^126. */
void scalar_to_fraction_vartime(scalar_fraction *r, const curvet_curve9767_scalar *k) {
  lattice_vector vectors[2] = {{.cofactor = {0}}, {.cofactor = {1}}}, multiple;
  lattice_vector *longer = &vectors[0], *shorter = &vectors[1];
  for (int i = 0; i < SCALAR_LIMBS; i++) {
    longer->remainder[i] = curvet_curve9767_order[i];
    shorter->remainder[i] = scalar_in(k)->limbs[i];
  }
  while (!is_half_size_vartime(shorter)) {
    do {
      const lattice_vector *step = shorter;
      for (int shift; (shift = safe_shift_vartime(longer->remainder, step->remainder)) != 0;) {
        shift_left(multiple.remainder, step->remainder, SCALAR_LIMBS, shift);
        shift_left(multiple.cofactor, step->cofactor, HALF_LIMBS, shift);
        step = &multiple;
      }
      (void)limbs_sub(longer->remainder, longer->remainder, step->remainder, SCALAR_LIMBS);
      (void)limbs_add(longer->cofactor, longer->cofactor, step->cofactor, HALF_LIMBS);
    } while (!is_shorter_vartime(longer, shorter));
    lattice_vector *reduced = longer;
    longer = shorter;
    shorter = reduced;
  }
  *r = (scalar_fraction){.negative = shorter == &vectors[0]};
  for (int i = 0; i < HALF_LIMBS; i++) {
    scalar_out(&r->numerator)->limbs[i] = shorter->remainder[i];
    scalar_out(&r->denominator)->limbs[i] = shorter->cofactor[i];
  }
}
