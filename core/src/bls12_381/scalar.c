#include "bls12_381/scalar.h"

#include "bls12_381/constants/scalar.h"
#include "modular/divsteps.h"
#include "modular/montgomery.h"

enum { SIZE = CURVET_BLS12_381_SCALAR_SIZE };

_Static_assert(sizeof(scalar) == sizeof(curvet_bls12_381_scalar), "the opaque twin must fit");

static limb *limbs_of(curvet_bls12_381_scalar *a) { return ((scalar *)a)->v; }
static const limb *const_limbs_of(const curvet_bls12_381_scalar *a) {
  return ((const scalar *)a)->v;
}

/* r = a b / 2^256, for a below the order and any b. r may overlap neither. */
static void product(limb *r, const limb *a, const limb *b) {
  montgomery_mul(r, a, b, ORDER, 0 - limb_inverse(ORDER[0]), SCALAR_LIMBS);
}

curvet_status curvet_bls12_381_scalar_decode(curvet_bls12_381_scalar *r, const uint8_t in[SIZE]) {
  limb *k = limbs_of(r);
  limbs_from_be(k, SCALAR_LIMBS, in, SIZE);
  limb canonical = limbs_less(k, ORDER, SCALAR_LIMBS);
  for (size_t i = 0; i < SCALAR_LIMBS; i++) k[i] &= canonical;
  return ct_status((uint32_t)canonical, CURVET_BAD_SCALAR);
}

void curvet_bls12_381_scalar_encode(uint8_t out[SIZE], const curvet_bls12_381_scalar *a) {
  limbs_to_be(out, SIZE, const_limbs_of(a));
}

void curvet_bls12_381_scalar_reduce(curvet_bls12_381_scalar *r, const uint8_t *in, size_t len) {
  limb *sum = limbs_of(r), t[3][SCALAR_LIMBS];
  for (size_t i = 0; i < SCALAR_LIMBS; i++) sum[i] = 0;
  while (len > 0) {
    size_t taken = (len - 1) % SIZE + 1;
    limbs_from_be(t[0], SCALAR_LIMBS, in, taken);
    product(t[1], R1, t[0]);
    product(t[2], sum, R2); /* 2^256 sum */
    modular_add(sum, t[1], t[2], ORDER, SCALAR_LIMBS);
    in += taken;
    len -= taken;
  }
  curvet_wipe(t, sizeof t);
}

void curvet_bls12_381_scalar_add(curvet_bls12_381_scalar *r, const curvet_bls12_381_scalar *a,
                                 const curvet_bls12_381_scalar *b) {
  modular_add(limbs_of(r), const_limbs_of(a), const_limbs_of(b), ORDER, SCALAR_LIMBS);
}

void curvet_bls12_381_scalar_neg(curvet_bls12_381_scalar *r, const curvet_bls12_381_scalar *a) {
  static const limb zero[SCALAR_LIMBS];
  modular_sub(limbs_of(r), zero, const_limbs_of(a), ORDER, SCALAR_LIMBS);
}

void curvet_bls12_381_scalar_mul(curvet_bls12_381_scalar *r, const curvet_bls12_381_scalar *a,
                                 const curvet_bls12_381_scalar *b) {
  limb t[SCALAR_LIMBS];
  product(t, const_limbs_of(a), const_limbs_of(b));
  product(limbs_of(r), t, R2);
  curvet_wipe(t, sizeof t);
}

void curvet_bls12_381_scalar_invert(curvet_bls12_381_scalar *r, const curvet_bls12_381_scalar *a) {
  static const limb one[SCALAR_LIMBS] = {1};
  limb scratch[DIVSTEPS_SCRATCH(SCALAR_BITS)];
  (void)curvet_divsteps_divide(limbs_of(r), one, const_limbs_of(a), ORDER, SCALAR_BITS, scratch);
}

bool curvet_bls12_381_scalar_is_zero(const curvet_bls12_381_scalar *a) {
  return limbs_is_zero(const_limbs_of(a), SCALAR_LIMBS) & 1;
}

/* Divides (*high, low) by -z, a bit at a time, for *high < -z. Returns the quotient, and leaves the
 * remainder in *high. */
static uint64_t divide_by_minus_z(uint64_t *high, uint64_t low) {
  uint64_t remainder = *high;
  for (int i = 0; i < 64; i++) {
    uint64_t shifted = remainder << 1 | low >> 63;
    /* The divisor has its top bit set, so the subtraction borrows unless both tests pass. */
    uint64_t fits = (remainder | (shifted & ~(shifted - MINUS_Z))) >> 63;
    remainder = shifted - (MINUS_Z & ct_mask64(fits));
    low = low << 1 | fits;
  }
  *high = remainder;
  return low;
}

/* The order is below z^4, so k has four digits in base -z. They are recoded into columns of one
 * sign as in Faz-Hernandez, Longa and Sanchez, "Efficient and Secure Algorithms for GLV-Based
 * Scalar Multiplication and their Implementation on GLV-GLS Curves". */
void scalar_recode(gls_digits *r, const scalar *k) {
  uint64_t d[4];
  for (int i = 0; i < 4; i++) {
#if LIMB_BITS == 64
    d[i] = k->v[i];
#else
    d[i] = k->v[2 * i] | (uint64_t)k->v[2 * i + 1] << 32;
#endif
  }
  for (int done = 0; done < 3; done++) { /* d[done..3] is the quotient so far */
    uint64_t remainder = d[3];
    for (int i = 2; i >= done; i--) d[i + 1] = divide_by_minus_z(&remainder, d[i]);
    d[done] = remainder;
  }

  r->was_even = ~d[0] & 1;
  for (int i = 0; i < GLS_COLUMNS; i++) {
    d[0] >>= 1;
    uint32_t negative = i == GLS_COLUMNS - 1 ? 0 : ~(uint32_t)d[0] & 1, column = negative << 3;
    for (int j = 1; j < 4; j++) {
      uint32_t bit = d[j] & 1;
      column |= bit << (j - 1);
      d[j] = (d[j] >> 1) + (bit & negative);
    }
    r->column[i] = (uint8_t)column;
  }
  curvet_wipe(d, sizeof d);
}
