/* Reduces the Kronecker symbol to a Jacobi symbol of magnitudes. Unlike the paper's Algorithm 7,
 * this does not branch on n, and hands divsteps only inputs that their bound is proven for. */
#include "curvet/kronecker.h"

#include "modular/divsteps.h"

enum { MAX_BITS = 8 * CURVET_KRONECKER_MAX_SIZE };
_Static_assert(MAX_BITS <= DIVSTEPS_MAX_BITS, "divsteps must take the largest input");

/* Divides out the factors of 2 in n, and returns the mask of their number being odd. */
static limb make_odd(limb *n, size_t count) {
  limb even = 0;
  for (size_t shift = MAX_BITS / 2; shift > 0; shift /= 2) {
    size_t limbs = shift / LIMB_BITS, bits = shift % LIMB_BITS; /* one of them is 0 */
    if (limbs >= count) continue;
    even = bits == 0 ? limbs_is_zero(n, limbs) : limb_is_zero(n[0] << (LIMB_BITS - bits));
    for (size_t i = 0; i < count; i++) {
      limb shifted = i + limbs < count ? n[i + limbs] >> bits : 0;
      if (bits != 0 && i + 1 < count) shifted |= n[i + 1] << (LIMB_BITS - bits);
      n[i] = limb_select(even, shifted, n[i]);
    }
  }
  return even;
}

curvet_status curvet_kronecker(int *symbol, const uint8_t *a, size_t a_len, bool a_negative,
                               const uint8_t *n, size_t n_len, bool n_negative) {
  *symbol = 0;
  size_t len = a_len > n_len ? a_len : n_len;
  if (len > CURVET_KRONECKER_MAX_SIZE) return CURVET_BAD_ARGUMENT;
  size_t bits = len == 0 ? 1 : 8 * len, count = LIMBS_FOR(bits);
  limb g[LIMBS_FOR(MAX_BITS)], f[LIMBS_FOR(MAX_BITS)], scratch[DIVSTEPS_SCRATCH(MAX_BITS)];
  limbs_from_be(g, count, a, a_len);
  limbs_from_be(f, count, n, n_len);

  limb g_zero = limbs_is_zero(g, count), f_zero = limbs_is_zero(f, count);
  limb g_one = limb_is_zero(g[0] ^ 1) & limbs_is_zero(g + 1, count - 1);
  limb g_negative = limb_mask(a_negative) & ~g_zero;
  limb both_even = limb_mask(~(f[0] | g[0]) & 1);
  limb odd_twos = make_odd(f, count);
  f[0] |= 1; /* for n = 0, whose symbol is chosen below */

  limb negations = g_negative & (limb)n_negative;      /* (a / -1) */
  negations ^= odd_twos & ((g[0] >> 1) ^ (g[0] >> 2)); /* (a / 2), the same for a and -a */
  negations ^= g_negative & (f[0] >> 1);               /* (-1 / f) */
  limb negate = limb_mask(negations & 1);
  limb jacobi = (limb)curvet_divsteps_jacobi(g, f, bits, scratch);
  *symbol =
      (int)(signed_limb)limb_select(f_zero, g_one & 1, ((jacobi ^ negate) - negate) & ~both_even);
  curvet_wipe(g, sizeof g);
  curvet_wipe(f, sizeof f);
  return CURVET_OK;
}
