#include "research/pairing/back_end.h"

/* four_limbs.S */
field_binary curvet_tower_add_xi_adx, curvet_tower_wide_add_xi_adx, curvet_tower_wide_sub_both_adx,
    curvet_tower_triple_add_adx, curvet_tower_triple_sub_adx, curvet_tower_mul_wide_adx,
    curvet_tower_mul_adx;
field_unary curvet_tower_square_wide_adx, curvet_tower_square_adx, curvet_tower_reduce_adx;

void curvet_tower_use_adx(tower_field *f) {
  if (f->degree != 2 || f->base.count != 4 || f->base.spare_bits < 2) return;
  tower_kernels *k = &f->kernels;
  k->wide_sub_both = curvet_tower_wide_sub_both_adx;
  k->triple_add = curvet_tower_triple_add_adx;
  k->triple_sub = curvet_tower_triple_sub_adx;
  k->mul_wide = curvet_tower_mul_wide_adx;
  k->mul = curvet_tower_mul_adx;
  k->square_wide = curvet_tower_square_wide_adx;
  k->square = curvet_tower_square_adx;
  k->reduce = curvet_tower_reduce_adx;
  if (f->xi_real != 1) return;
  k->add_xi = curvet_tower_add_xi_adx;
  k->wide_add_xi = curvet_tower_wide_add_xi_adx;
}
