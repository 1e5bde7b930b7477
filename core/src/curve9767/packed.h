/* How one field element, or one point, lies in memory on every back end. */
#ifndef CURVET_CURVE9767_PACKED_H
#define CURVET_CURVE9767_PACKED_H

#include "curve9767/gf.h"

enum { DEGREE = 19, FE_WORDS = 10 };

/* c[i] is the coefficient of z^i. c[19] fills the last word, and is always zero (stored as p). */
typedef union CURVET_MAY_ALIAS {
  uint16_t c[2 * FE_WORDS];
  uint32_t words[FE_WORDS];
} packed_fe;

/* A point other than the neutral. */
typedef struct CURVET_MAY_ALIAS {
  packed_fe x, y;
} packed_affine;

/* Where the mask `neutral` is set, the coordinates are elements with no meaning. */
typedef struct CURVET_MAY_ALIAS {
  packed_affine at;
  uint32_t neutral;
} packed_point;

extern const packed_fe curvet_curve9767_fe_zero, curvet_curve9767_fe_one;

/* Raising to the power p^j scales each coefficient by its twin in the table for j. */
extern const packed_fe curvet_curve9767_frobenius_1, curvet_curve9767_frobenius_2,
    curvet_curve9767_frobenius_4, curvet_curve9767_frobenius_8, curvet_curve9767_frobenius_9;
#define FROBENIUS(j) (&curvet_curve9767_frobenius_##j)

#endif
