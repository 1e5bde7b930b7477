/* Zcash's encodings of a point: x, or x and y, with three flags in the top bits. Constant time. */
#include "base/bytes.h"

enum {
  FE_SIZE = sizeof(fe),
  COMPRESSED = 0x80,
  AT_INFINITY = 0x40,
  Y_IS_HIGH = 0x20,
  FLAGS = 0xE0
};

static limb has_flag(uint8_t byte, limb flag) { return ~limb_is_zero(byte & flag); }

/* Returns the mask of `in` being the canonical form of a point of the curve. */
static limb point_read(point *r, const uint8_t *in, bool compressed) {
  uint8_t x_bytes[FE_SIZE];
  bytes_copy(x_bytes, in, FE_SIZE);
  x_bytes[0] &= (uint8_t)~FLAGS;
  limb at_infinity = has_flag(in[0], AT_INFINITY), y_is_high = has_flag(in[0], Y_IS_HIGH);
  limb well_formed = fe_read(&r->x, x_bytes), on_curve, blank = fe_is_zero(&r->x) & ~y_is_high;

  fe y_squared;
  fe_sqr(&y_squared, &r->x);
  fe_mul(&y_squared, &y_squared, &r->x);
  fe_add(&y_squared, &y_squared, &curve_b);
  if (compressed) {
    well_formed &= has_flag(in[0], COMPRESSED);
    fe_sqrt_ratios(&r->y, &on_curve, &y_squared, &fe_one, 1);
    point_neg_if(r, fe_is_high(&r->y) ^ y_is_high);
  } else {
    well_formed &= ~has_flag(in[0], COMPRESSED | Y_IS_HIGH) & fe_read(&r->y, in + FE_SIZE);
    blank &= fe_is_zero(&r->y);
    fe_sqr(&r->z, &r->y);
    on_curve = fe_equal(&r->z, &y_squared);
  }
  r->z = fe_one;

  limb valid = well_formed & limb_select(at_infinity, blank, on_curve);
  point identity;
  point_set_identity(&identity);
  point_move(r, &identity, at_infinity | ~valid);
  curvet_wipe(x_bytes, sizeof x_bytes);
  return valid;
}

static void point_write(uint8_t *out, const point *p, bool compressed) {
  fe affine[2];
  point_to_affine(&affine[0], &affine[1], p);
  fe_write(out, &affine[0]);
  out[0] |= AT_INFINITY & point_is_identity(p);
  if (compressed) {
    out[0] |= COMPRESSED | (Y_IS_HIGH & fe_is_high(&affine[1]));
  } else {
    fe_write(out + FE_SIZE, &affine[1]);
  }
  curvet_wipe(affine, sizeof affine);
}
