/* Brings in the point formulas of weierstrass/ for G1 or G2. The including file defines FIELD(name)
 * as fp_##name or fp2_##name, the types `fe` and `point`, and fe_mul_3b. */
#define fe_one FIELD(one)
#define fe_add FIELD(add)
#define fe_add_lazy FIELD(add_lazy)
#define fe_sub FIELD(sub)
#define fe_neg FIELD(neg)
#define fe_half FIELD(half)
#define fe_scale FIELD(scale)
#define fe_mul FIELD(mul)
#define fe_sqr FIELD(sqr)
#define fe_mul_add FIELD(mul_add)
#define fe_mul_sub FIELD(mul_sub)
#define fe_mul_add_sqr FIELD(mul_add_sqr)
#define fe_invert FIELD(invert)
#define fe_sqrt_ratios FIELD(sqrt_ratios)
#define fe_is_square FIELD(is_square)
#define fe_move FIELD(move)
#define fe_is_zero FIELD(is_zero)
#define fe_equal FIELD(equal)
#define fe_sgn0 FIELD(sgn0)
#define fe_is_high FIELD(is_high)
#define fe_read FIELD(read)
#define fe_write FIELD(write)
#define fe_from_uniform FIELD(from_uniform)

#include "weierstrass/points.inc"
#include "weierstrass/points_a0.inc"

/* r = -z p, with -z = 2^63 + 2^62 + 2^60 + 2^57 + 2^48 + 2^16. r may not be p. */
static inline void point_mul_minus_z(point *r, const point *p) {
  static const uint8_t GAPS[] = {1, 2, 3, 9, 32};
  *r = *p;
  for (size_t i = 0; i < sizeof GAPS; i++) {
    point_double_times(r, GAPS[i]);
    point_add(r, r, p);
  }
  point_double_times(r, 16);
}
