/* Points of y^2 = x^3 - 3x + 2048 z^9. The order is prime, so no point has y = 0.
 * A result may be one of the operands. */
#ifndef CURVET_CURVE9767_POINT_H
#define CURVET_CURVE9767_POINT_H

#include "curve9767/field.h"
#include "curvet/curve9767.h"

enum { CURVE_B = 2048, CURVE_B_DEGREE = 9 };

/* Any point. Where the mask `neutral` is set, the coordinates are elements with no meaning. */
typedef struct CURVET_MAY_ALIAS {
  affine at;
  uint32_t neutral;
} point;

/* (x / z^2, y / z^3) */
typedef struct {
  fe x, y, z;
} jacobian;

_Static_assert(sizeof(point) == sizeof(curvet_curve9767_point), "the public twin");

static inline const point *point_in(const curvet_curve9767_point *a) { return (const point *)a; }
static inline point *point_out(curvet_curve9767_point *r) { return (point *)r; }

/* One element at a time: for a whole struct, ARM compilers call a memcpy that moves single bytes.
 */
static inline void affine_copy(affine *r, const affine *a) {
  r->x = a->x;
  r->y = a->y;
}

/* Returns the mask of a valid encoding. Without one, r holds elements with no meaning. */
#define affine_decode curvet_curve9767_affine_decode
uint32_t affine_decode(affine *r, const uint8_t in[CURVET_CURVE9767_POINT_SIZE]);

/* r = a + b, for equal points too. Returns the mask of a = -b, for which r has no meaning. */
#define affine_add curvet_curve9767_affine_add
uint32_t affine_add(affine *r, const affine *a, const affine *b);

/* r = a + b, given the slope of the line through them and b's x. */
#define affine_add_on_line curvet_curve9767_affine_add_on_line
void affine_add_on_line(affine *r, const affine *a, const fe *b_x, const fe *slope);

/* r[i] = (2i + 1) a, for i below `count`. r may not hold a. */
#define affine_odd_multiples curvet_curve9767_affine_odd_multiples
void affine_odd_multiples(affine *r, const affine *a, int count);

static inline void jacobian_from_affine(jacobian *r, const affine *a) {
  r->x = a->x;
  r->y = a->y;
  r->z = curvet_curve9767_fe_one;
}

#define jacobian_to_affine curvet_curve9767_jacobian_to_affine
void jacobian_to_affine(affine *r, const jacobian *a);

/* r = 2^times r. A z of 0 stays 0. */
#define jacobian_double curvet_curve9767_jacobian_double
void jacobian_double(jacobian *r, int times);

/* r += b, unless r = +-b. That gives z = 0, and x = 0 too exactly if r = b. */
#define jacobian_add_distinct curvet_curve9767_jacobian_add_distinct
void jacobian_add_distinct(jacobian *r, const affine *b);

#endif
