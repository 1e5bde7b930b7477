/* Splits a scalar as k0 + k1 mu, and writes that in the digits of back_end.h.
 *
 * The pairs (m, n) with m + n mu = 0 mod r form a lattice with the orthogonal basis (e, f) and
 * (f, -e), in which (k, 0) has the coordinates k e / r and k f / r. Subtracting a nearby lattice
 * point leaves a short pair. */
#include "gls254/scalar.h"

#include "base/bytes.h"
#include "gls254/constants.h"

enum { SCALAR_LIMBS = LIMBS_FOR(256), SHORT_LIMBS = LIMBS_FOR(192) };

/* The low `count` limbs of a b, for a of a_count limbs and b of SHORT_LIMBS. */
CURVET_INLINE void product(limb *r, size_t count, const limb *a, size_t a_count, const limb *b) {
  for (size_t i = 0; i < count; i++) r[i] = 0;
  for (size_t i = 0; i < a_count; i++) {
    limb high = 0;
    for (size_t j = 0; j < SHORT_LIMBS && i + j < count; j++) {
      r[i + j] = limb_mul_add(a[i], b[j], r[i + j], &high);
    }
    if (i + SHORT_LIMBS < count) r[i + SHORT_LIMBS] = high;
  }
}

/* Both halves are odd, in two's complement. Each coordinate is missed by less than 2, so a half is
 * below 2 (e + f) < 2^128 in magnitude. */
static void split(limb halves[2][SHORT_LIMBS], const limb k[SCALAR_LIMBS]) {
  static const limb one[SHORT_LIMBS] = {1};
  limb wide[2][SCALAR_LIMBS + SHORT_LIMBS], terms[2][2][SHORT_LIMBS];
  for (size_t i = 0; i < 2; i++) {
    product(wide[i], SCALAR_LIMBS + SHORT_LIMBS, k, SCALAR_LIMBS,
            curvet_gls254_basis_over_order[i]);
    /* As e is odd and f is even, the first coordinate sets the parity of k0, the second of k1. */
    limb *coordinate = wide[i] + SCALAR_LIMBS, parity = coordinate[0] ^ (i == 0 ? k[0] : 0);
    (void)limbs_add_if(coordinate, coordinate, one, SHORT_LIMBS, limb_mask(~parity & 1));
    for (size_t j = 0; j < 2; j++) {
      product(terms[i][j], SHORT_LIMBS, coordinate, SHORT_LIMBS, curvet_gls254_basis[j]);
    }
  }
  (void)limbs_sub(halves[0], k, terms[0][0], SHORT_LIMBS);
  (void)limbs_sub(halves[0], halves[0], terms[1][1], SHORT_LIMBS);
  (void)limbs_sub(halves[1], terms[1][0], terms[0][1], SHORT_LIMBS);
  curvet_wipe(wide, sizeof wide);
  curvet_wipe(terms, sizeof terms);
}

/* An odd h is the sum of (2 b_j - 7) 8^j, where the b_j are the octal digits of
 * (h - 1) / 2 + 2^128. So b_j is bits 3 j + 1 to 3 j + 3 of h + 2^129. */
static uint32_t octal_digit(const limb half[SHORT_LIMBS], size_t j) {
  size_t index = (3 * j + 1) / LIMB_BITS, shift = (3 * j + 1) % LIMB_BITS;
  limb bits = half[index] >> shift;
  if (shift + 3 > LIMB_BITS) bits |= half[index + 1] << (LIMB_BITS - shift);
  return (uint32_t)(j == GLS254_DIGITS - 1 ? bits ^ 4 : bits) & 7;
}

/* For m, n > 0, the other signs come from mu (n + m mu) = -m + n mu, and from negation. */
static uint8_t join(uint32_t b0, uint32_t b1) {
  uint32_t m_negative = ~b0 >> 2 & 1, n_negative = ~b1 >> 2 & 1, turn = m_negative ^ n_negative;
  uint32_t m = (b0 ^ ct_mask32(m_negative)) & 3, n = (b1 ^ ct_mask32(n_negative)) & 3;
  uint32_t index = ct_select32(ct_mask32(turn), n << 2 | m, m << 2 | n);
  return (uint8_t)(index | turn << GLS254_DIGIT_TIMES_MU | n_negative << GLS254_DIGIT_NEGATED);
}

void curvet_gls254_multiply(gls254_point *r, const gls254_point *p,
                            const uint8_t scalar[CURVET_GLS254_SCALAR_SIZE]) {
  limb k[SCALAR_LIMBS], halves[2][SHORT_LIMBS];
  uint8_t digits[GLS254_DIGITS];
  bytes_copy(k, scalar, sizeof k);
  split(halves, k);
  for (size_t i = 0; i < 2; i++) {
    CURVET_ASSERT(halves[i][0] & 1);
    CURVET_ASSERT((limb)(halves[i][LIMBS_FOR(128)] + 1) <= 1);
  }
  for (size_t j = 0; j < GLS254_DIGITS; j++) {
    digits[j] = join(octal_digit(halves[0], j), octal_digit(halves[1], j));
  }
  gls254()->multiply(r, p, digits);
  curvet_wipe(k, sizeof k);
  curvet_wipe(halves, sizeof halves);
  curvet_wipe(digits, sizeof digits);
}
