/* Portable arithmetic modulo an odd m of `count` limbs, in Montgomery form with
 * R = 2^(count LIMB_BITS). m may fill its top limb. Constant time in all but `count`.
 * These are inline so that a field of fixed width gets its own loops: wrap each of them once. */
#ifndef CURVET_MODULAR_MONTGOMERY_H
#define CURVET_MODULAR_MONTGOMERY_H

#include "modular/limb.h"

/* r = (a + carry R) mod m, for a + carry R < 2m. r may be a. */
CURVET_INLINE void modular_reduce_once(limb *r, const limb *a, limb carry, const limb *m,
                                       size_t count) {
  limb borrow = limbs_sub(r, a, m, count);
  (void)limbs_add_if(r, r, m, count, limb_mask(borrow & ~carry));
}

/* r = a + b and r = a - b modulo m, for a, b < m. r may be a or b. */
CURVET_INLINE void modular_add(limb *r, const limb *a, const limb *b, const limb *m, size_t count) {
  modular_reduce_once(r, r, limbs_add(r, a, b, count), m, count);
}

CURVET_INLINE void modular_sub(limb *r, const limb *a, const limb *b, const limb *m, size_t count) {
  limb borrow = limbs_sub(r, a, b, count);
  (void)limbs_add_if(r, r, m, count, limb_mask(borrow));
}

/* r = a b / R mod m, below m, for a < m and any b. m0 is -1 / m modulo 2^LIMB_BITS, which is
 * 0 - limb_inverse(m[0]). r holds the running sum, so it may not overlap a or b. */
CURVET_INLINE void montgomery_mul(limb *r, const limb *a, const limb *b, const limb *m, limb m0,
                                  size_t count) {
  limb top = 0; /* r + top R < 2m */
  for (size_t j = 0; j < count; j++) r[j] = 0;
  for (size_t i = 0; i < count; i++) {
    limb high = 0, reduction_high = 0;
    limb low = limb_mul_add(a[0], b[i], r[0], &high), q = low * m0;
    (void)limb_mul_add(m[0], q, low, &reduction_high);
    for (size_t j = 1; j < count; j++) {
      r[j - 1] = limb_mul_add(m[j], q, limb_mul_add(a[j], b[i], r[j], &high), &reduction_high);
    }
    r[count - 1] = limb_add(high, reduction_high, &top);
  }
  modular_reduce_once(r, r, top, m, count);
}

#endif
