/* G1, on y^2 = x^3 + 4 over Fp. */
#include "bls12_381/tables.h"

#define GROUP(name) g1_##name
#define PUBLIC(name) curvet_bls12_381_g1_##name
#define FIELD(name) fp_##name
typedef fp fe;
typedef g1 point;
typedef curvet_bls12_381_g1 public_point;

static void fe_mul_3b(fe *r, const fe *a) { fp_scale(r, a, 12); }

#include "bls12_381/constants/g1.h"
#include "bls12_381/curve.inc"

/* r = z^2 p, in the subgroup: the GLV endomorphism. */
static void times_z_squared(point *r, const point *p) {
  point_neg(r, p);
  fp_mul(&r->x, &r->x, &BETA);
}

/* G1 has no shortcut for this half of the scalar's 128 bits. */
CURVET_NOINLINE static void times_minus_z(point *r, const point *p) { point_mul_minus_z(r, p); }

/* Scott, "A note on group membership tests for G1, G2 and GT on BLS pairing-friendly curves". */
CURVET_NOINLINE static limb is_member(const void *p) {
  point once, twice;
  point_mul_minus_z(&once, p);
  point_mul_minus_z(&twice, &once);
  times_z_squared(&once, p);
  return point_equal(&once, &twice);
}

/* Multiplies by 1 - z (Wahby and Boneh, section 5). */
CURVET_NOINLINE static void clear_cofactor(void *r) {
  point t;
  point_mul_minus_z(&t, r);
  point_add(r, r, &t);
}

#include "bls12_381/group.inc"

void g1_make_table(g1_table *table, const g1 *p) {
  point bases[4];
  gls_bases(bases, p);
  gls_fill_table(table->entry, bases);
}

limb g1_make_checked_table(g1_table *table, const g1 *p) {
  point bases[4], twice;
  gls_bases(bases, p);
  gls_fill_table(table->entry, bases);
  times_minus_z(&twice, &bases[1]);
  return point_equal(&twice, &bases[2]); /* as in is_member */
}

CURVET_NOINLINE void g1_table_sum(g1 *r, const g1_table *tables, const scalar *k, size_t count) {
  struct {
    gls_digits digits[2];
    point term;
  } s;
  CURVET_ASSERT(count <= 2);
  for (size_t j = 0; j < count; j++) scalar_recode(&s.digits[j], &k[j]);
  point_set_identity(r);
  for (size_t i = GLS_COLUMNS; i-- > 0;) {
    point_double(r, r);
    for (size_t j = 0; j < count; j++) {
      gls_look_up(&s.term, tables[j].entry, s.digits[j].column[i]);
      point_add(r, r, &s.term);
    }
  }
  for (size_t j = 0; j < count; j++) gls_correct(r, &s.term, &tables[j].entry[0], &s.digits[j]);
  curvet_wipe(&s, sizeof s);
}
