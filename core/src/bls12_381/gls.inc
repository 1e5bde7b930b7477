/* Constant-time multiplication in G1, G2 or GT, written additively: 64 doublings and 72 additions.
 *
 * The including file defines the type `element`, and element_add, element_double, element_neg_if
 * and element_move, without exceptional cases. */
#include "bls12_381/scalar.h"

enum { GLS_TABLE_SIZE = 8 };

static void gls_look_up(element *r, const element table[GLS_TABLE_SIZE], limb column) {
  *r = table[0];
  for (limb i = 1; i < GLS_TABLE_SIZE; i++) {
    element_move(r, &table[i], limb_is_zero(i ^ (column % GLS_TABLE_SIZE)));
  }
  element_neg_if(r, limb_mask(column / GLS_TABLE_SIZE));
}

/* r = k bases[0], where bases[i] is (-z)^i bases[0]. Wipes `bases`; the caller wipes temporaries.
 */
CURVET_NOINLINE static void gls_mul(element *r, element bases[4], const scalar *k) {
  struct {
    gls_digits digits;
    element table[GLS_TABLE_SIZE], term;
  } s;
  scalar_recode(&s.digits, k);
  s.table[0] = bases[0];
  for (size_t j = 1, filled = 1; j < 4; j++, filled *= 2) {
    for (size_t i = 0; i < filled; i++) element_add(&s.table[filled + i], &s.table[i], &bases[j]);
  }

  gls_look_up(r, s.table, s.digits.column[GLS_COLUMNS - 1]);
  for (size_t i = GLS_COLUMNS - 1; i-- > 0;) {
    gls_look_up(&s.term, s.table, s.digits.column[i]);
    element_double(r, r);
    element_add(r, r, &s.term);
  }

  element_neg_if(&bases[0], ~(limb)0);
  element_add(&s.term, r, &bases[0]);
  element_move(r, &s.term, limb_mask(s.digits.was_even));
  curvet_wipe(&s, sizeof s);
  curvet_wipe(bases, 4 * sizeof(element));
}
