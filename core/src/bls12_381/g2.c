/* G2, on the twist y^2 = x^3 + 4 xi over Fp2. */
#include "bls12_381/g2_curve.inc"
#include "bls12_381/tables.h"

#define GROUP(name) g2_##name
#define PUBLIC(name) curvet_bls12_381_g2_##name
typedef curvet_bls12_381_g2 public_point;

#include "bls12_381/constants/g2.h"

/* r = -psi(p), where psi is the GLS endomorphism. In the subgroup, psi multiplies by z. */
static void times_minus_z(point *r, const point *p) {
  fp2_conjugate(&r->x, &p->x);
  fp2_conjugate(&r->y, &p->y);
  fp2_conjugate(&r->z, &p->z);
  fp2_mul(&r->x, &r->x, &PSI_X);
  fp2_mul(&r->y, &r->y, &PSI_Y);
  fp2_neg(&r->y, &r->y);
}

/* r = psi(psi(p)) */
static void times_z_squared(point *r, const point *p) {
  point_neg(r, p);
  fp2_mul_fp(&r->x, &r->x, &BETA);
}

/* Scott, "A note on group membership tests for G1, G2 and GT on BLS pairing-friendly curves". */
limb g2_is_member_given(const g2 *q, const g2 *minus_z_q) {
  point t;
  times_minus_z(&t, q);
  return point_equal(&t, minus_z_q);
}

CURVET_NOINLINE static limb is_member(const void *p) {
  point t;
  point_mul_minus_z(&t, p);
  return g2_is_member_given(p, &t);
}

/* (z^2 - z - 1) r + (z - 1) psi(r) + psi(psi(2r)), after Budroni and Pintore. With
 * t = -z r - psi(r), that is (1 - z) t - r + psi(psi(2r)). */
CURVET_NOINLINE static void clear_cofactor(void *r) {
  point t, u;
  point_mul_minus_z(&t, r);
  times_minus_z(&u, r);
  point_add(&t, &t, &u);
  point_mul_minus_z(&u, &t);
  point_add(&t, &t, &u);
  point_sub(&t, &t, r);
  point_double(&u, r);
  times_z_squared(&u, &u);
  point_add(r, &t, &u);
}

#include "bls12_381/group.inc"

_Static_assert(GLS_COLUMNS % COMB_TEETH == 0, "the comb must cover every column");

void g2_make_comb(g2_comb *comb, const g2 *p) {
  point multiple = *p, bases[4];
  for (size_t j = 0; j < COMB_TEETH; j++) {
    gls_bases(bases, &multiple);
    gls_fill_table(comb->tooth[j], bases);
    point_double_times(&multiple, COMB_SPACING);
  }
}

CURVET_NOINLINE void g2_comb_mul(g2 *r, const g2_comb *comb, const scalar *k) {
  struct {
    gls_digits digits;
    point term;
  } s;
  scalar_recode(&s.digits, k);
  point_set_identity(r);
  for (size_t i = COMB_SPACING; i-- > 0;) {
    point_double(r, r);
    for (size_t j = 0; j < COMB_TEETH; j++) {
      gls_look_up(&s.term, comb->tooth[j], s.digits.column[j * COMB_SPACING + i]);
      point_add(r, r, &s.term);
    }
  }
  gls_correct(r, &s.term, &comb->tooth[0][0], &s.digits);
  curvet_wipe(&s, sizeof s);
}
