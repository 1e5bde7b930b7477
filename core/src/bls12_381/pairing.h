/* The Miller loop of the optimal ate pairing, for many pairs at once. Constant time in the points.
 */
#ifndef CURVET_BLS12_381_PAIRING_H
#define CURVET_BLS12_381_PAIRING_H

#include "bls12_381/fp12.h"
#include "bls12_381/groups.h"

#define MILLER_LINES 68 /* 63 tangents and 5 chords */

/* y = slope x - constant, on the twist. */
typedef struct CURVET_MAY_ALIAS {
  fp2 constant, slope;
} miller_line;

/* The lines of -1 / (1 - z) times the generator of G2; signatures/suite.c says why. */
extern const miller_line generator_lines[MILLER_LINES] SYMBOL(generator_lines);

/* The caller sets p, and either q or `lines`. The loop may rewrite them, but not their pairing. */
typedef struct CURVET_MAY_ALIAS {
  g1 p; /* any point of the curve: its part outside G1 adds nothing to the pairing */
  g2 q;
  const miller_line *lines; /* NULL, or the lines of the point that stands in for q */

  g2 t;                            /* the multiple of q reached so far */
  fp one_over_y, x_term, x_term_3; /* of p: 1 / y, -x / y and three times that */
  fp divisor, prefix;              /* for inversions that all pairs share */
} miller_pair;

/* From this many pairs without lines, the loop uses affine points, and each q must be in G2. */
#define MILLER_AFFINE_PAIRS 10

/* f = the product of the pairings, before the final exponentiation. */
void miller_loop(fp12 *f, miller_pair *pairs, size_t count) SYMBOL(miller_loop);

/* After the loop, the mask of q being in G2. This is nearly free: t is now -z q. */
static inline limb miller_q_is_member(const miller_pair *pair) {
  return g2_is_member_given(&pair->q, &pair->t);
}

/* q is in G2, with z = 1. */
void miller_lines(miller_line lines[MILLER_LINES], const g2 *q) SYMBOL(miller_lines);

/* A product of any number of pairings, in fixed memory. Every q is in G2. */
typedef struct {
  miller_pair pending[16];
  size_t count;
  fp12 f;
} miller_product;

void miller_product_init(miller_product *product) SYMBOL(miller_product_init);
/* Gives the place for one more pair, with `lines` NULL, for the caller to fill. */
miller_pair *miller_product_next(miller_product *product) SYMBOL(miller_product_next);
/* Includes the final exponentiation. */
void miller_product_finish(fp12 *r, miller_product *product) SYMBOL(miller_product_finish);

#endif
