/* The point formulas on the twist, y^2 = x^3 + 4 xi, which G2 and the Miller loop share. */
#include "bls12_381/groups.h"

#define FIELD(name) fp2_##name
typedef fp2 fe;
typedef g2 point;

static void fe_mul_3b(fe *r, const fe *a) {
  fp sum;
  fp_add_lazy(&sum, &a->c0, &a->c1);
  fp_sub(&r->c0, &a->c0, &a->c1);
  fp_scale(&r->c1, &sum, 12);
  fp_scale(&r->c0, &r->c0, 12);
}

#include "bls12_381/curve.inc"
