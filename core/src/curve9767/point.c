/* Single points: their encoding and group law (sections 4.3 and 4.6 of the paper). */
#include "curve9767/point.h"

#include "curve9767/formulas.inc"

enum { LAST_BYTE = CURVET_CURVE9767_POINT_SIZE - 1, SIGN_BIT = 0x40 };

uint32_t affine_decode(affine *r, const uint8_t in[CURVET_CURVE9767_POINT_SIZE]) {
  uint32_t valid = fe_decode(&r->x, in) & ct_is_zero32(in[LAST_BYTE] >> 7);
  fe_sqr(&r->y, &r->x);
  fe_add_term(&r->y, GF(-3), 0);
  fe_mul(&r->y, &r->y, &r->x);
  fe_add_term(&r->y, GF(CURVE_B), CURVE_B_DEGREE);
  valid &= fe_sqrt(&r->y, &r->y);
  uint32_t negative = ~ct_is_zero32(in[LAST_BYTE] & SIGN_BIT);
  fe_negate_if(&r->y, &r->y, fe_is_negative(&r->y) ^ negative);
  return valid;
}

curvet_status curvet_curve9767_point_decode(curvet_curve9767_point *r,
                                            const uint8_t in[CURVET_CURVE9767_POINT_SIZE]) {
  uint32_t valid = affine_decode(&point_out(r)->at, in);
  point_out(r)->neutral = ~valid;
  return ct_status(valid, CURVET_BAD_POINT);
}

void curvet_curve9767_point_encode(uint8_t out[CURVET_CURVE9767_POINT_SIZE],
                                   const curvet_curve9767_point *a) {
  const point *p = point_in(a);
  fe_encode(out, &p->at.x);
  out[LAST_BYTE] |= (uint8_t)(fe_is_negative(&p->at.y) & SIGN_BIT);
  for (int i = 0; i <= LAST_BYTE; i++) out[i] |= (uint8_t)p->neutral;
  out[LAST_BYTE] &= 0x7F;
}

bool curvet_curve9767_point_is_neutral(const curvet_curve9767_point *a) {
  return ct_reveal(point_in(a)->neutral); /* the answer is what the caller asked for */
}

static void affine_move(affine *r, const affine *a, uint32_t mask) {
  fe_move(&r->x, &a->x, mask);
  fe_move(&r->y, &a->y, mask);
}

void curvet_curve9767_point_add(curvet_curve9767_point *r, const curvet_curve9767_point *a,
                                const curvet_curve9767_point *b) {
  const point *p = point_in(a), *q = point_in(b);
  affine sum;
  uint32_t opposite = affine_add(&sum, &p->at, &q->at);
  affine_move(&sum, &q->at, p->neutral);
  affine_move(&sum, &p->at, q->neutral);
  point_out(r)->neutral = ct_select32(p->neutral | q->neutral, p->neutral & q->neutral, opposite);
  affine_copy(&point_out(r)->at, &sum);
}

void curvet_curve9767_point_neg(curvet_curve9767_point *r, const curvet_curve9767_point *a) {
  *r = *a;
  fe_scale(&point_out(r)->at.y, &point_out(r)->at.y, GF(-1));
}
