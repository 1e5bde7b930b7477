/* What a ladder of doublings needs besides points.inc. */
#include "curve25519/x86_64/points.inc"

LANES_INLINE void set_identities(lane_points *w) {
  EACH_DIGIT(i) {
    w->x.digits[i] = w->t.digits[i] = (vector){0};
    w->y.digits[i] = w->z.digits[i] = (vector){0} + (limb)(i == 0);
  }
}

/* The formulas of double_times_portable. The addends are overwritten. */
static CURVET_NOINLINE LANES_TARGET void double_times(lane_points *w, size_t count) {
  fe_lanes *x_top = &w->y_minus_x, *y_top = &w->y_plus_x, *x_bottom = &w->t_2d, *y_bottom = &w->t;
  for (; count != 0; count--) {
    lanes_make_factor(&w->x);
    lanes_make_factor(&w->y);
    lanes_make_factor(&w->z);
    lanes_mul(x_top, &w->x, &w->y);
    lanes_square(&w->x, &w->x);
    lanes_square(&w->y, &w->y);
    lanes_square(&w->z, &w->z);
    EACH_DIGIT(i) {
      x_top->digits[i] += x_top->digits[i];
      y_bottom->digits[i] = 2 * w->z.digits[i] + w->x.digits[i] + digit_of_bias(i) - w->y.digits[i];
    }
    lanes_make_factor(x_top);                    /* size 2 */
    lanes_make_factor(y_bottom);                 /* size 5 */
    make_factors(y_top, x_bottom, &w->y, &w->x); /* sizes 2 and 3 */
    lanes_mul(&w->x, y_bottom, x_top);
    lanes_mul(&w->y, y_top, x_bottom);
    lanes_mul(&w->z, y_bottom, x_bottom);
  }
  lanes_mul(&w->t, x_top, y_top);
}
