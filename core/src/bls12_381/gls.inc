/* Constant-time multiplication in G1, G2 or GT, written additively: 64 doublings and 72 additions.
 *
 * The including file defines the type `element`, and element_add, element_double, element_neg_if
 * and element_move, without exceptional cases. */
#include "bls12_381/scalar.h"

static void gls_look_up(element *r, const element table[GLS_TABLE_SIZE], limb column) {
  *r = table[0];
  for (limb i = 1; i < GLS_TABLE_SIZE; i++) {
    element_move(r, &table[i], limb_is_zero(i ^ (column % GLS_TABLE_SIZE)));
  }
  element_neg_if(r, limb_mask(column / GLS_TABLE_SIZE));
}

static void gls_fill_table(element table[GLS_TABLE_SIZE], const element bases[4]) {
  table[0] = bases[0];
  for (size_t j = 1, filled = 1; j < 4; j++, filled *= 2) {
    for (size_t i = 0; i < filled; i++) element_add(&table[filled + i], &table[i], &bases[j]);
  }
}

/* The digits of an even scalar are those of its successor, so r has one `base` too many. */
static void gls_correct(element *r, element *scratch, const element *base,
                        const gls_digits *digits) {
  *scratch = *base;
  element_neg_if(scratch, ~(limb)0);
  element_add(scratch, r, scratch);
  element_move(r, scratch, limb_mask(digits->was_even));
}

/* r = k bases[0], where bases[i] is (-z)^i bases[0]. Wipes `bases`; the caller wipes temporaries.
 */
CURVET_NOINLINE static void gls_mul(element *r, element bases[4], const scalar *k) {
  struct {
    gls_digits digits;
    element table[GLS_TABLE_SIZE], term;
  } s;
  scalar_recode(&s.digits, k);
  gls_fill_table(s.table, bases);

  gls_look_up(r, s.table, s.digits.column[GLS_COLUMNS - 1]);
  for (size_t i = GLS_COLUMNS - 1; i-- > 0;) {
    gls_look_up(&s.term, s.table, s.digits.column[i]);
    element_double(r, r);
    element_add(r, r, &s.term);
  }

  gls_correct(r, &s.term, &bases[0], &s.digits);
  curvet_wipe(&s, sizeof s);
  curvet_wipe(bases, 4 * sizeof(element));
}
