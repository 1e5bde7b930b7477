/* Hashing by Icart's map (section 4.7 of the paper). */
#include "curve9767/hash_to_curve.h"

#include "curvet/sha3.h"
#include "hash/expand.h"

enum { STREAM_SIZE = 2 * FE_UNIFORM_SIZE, SECURITY_BITS = 128 };

void icart_map(point *r, const fe *u) {
  fe third, v, *x = &r->at.x, *y = &r->at.y;
  r->neutral = fe_is_zero(u);
  fe_sqr(&third, u);
  fe_scale(&third, &third, GF(GF_THIRD)); /* w = u^2 / 3 */
  fe_sqr(y, &third);
  fe_invert(&v, u);
  *x = *y;
  fe_add_term(x, GF(1), 0);
  fe_mul(&v, &v, x);
  fe_scale(&v, &v, GF(-1 - GF_HALF)); /* v = (3a - u^4) / 6u = -3 (w^2 + 1) / 2u */
  fe_mul(y, y, &third);
  fe_sqr(x, &v);
  fe_sub(x, x, y);
  fe_add_term(x, GF(-CURVE_B), CURVE_B_DEGREE);
  fe_cbrt(x, x);
  fe_add(x, x, &third); /* x = (v^2 - b - w^3)^(1/3) + w */
  fe_mul(y, x, u);
  fe_add(y, y, &v); /* y = u x + v */
}

/* Wipes `stream`. */
static void map_and_add(curvet_curve9767_point *r, uint8_t stream[STREAM_SIZE]) {
  struct {
    fe u;
    curvet_curve9767_point second;
  } work;
  fe_from_uniform(&work.u, stream);
  icart_map(point_out(r), &work.u);
  fe_from_uniform(&work.u, stream + FE_UNIFORM_SIZE);
  icart_map(point_out(&work.second), &work.u);
  curvet_curve9767_point_add(r, r, &work.second);
  curvet_wipe(&work, sizeof work);
  curvet_wipe(stream, STREAM_SIZE);
}

void curvet_curve9767_hash_to_curve(curvet_curve9767_point *r, const uint8_t *message,
                                    size_t message_len) {
  uint8_t stream[STREAM_SIZE];
  curvet_shake256(stream, sizeof stream, message, message_len);
  map_and_add(r, stream);
}

curvet_status curvet_curve9767_hash_to_curve_with_dst(curvet_curve9767_point *r,
                                                      const uint8_t *message, size_t message_len,
                                                      const uint8_t *dst, size_t dst_len) {
  uint8_t stream[STREAM_SIZE] = {0}; /* maps to the neutral, should the expansion fail */
  curvet_status status =
      curvet_expand_message_xof(stream, sizeof stream, XOF_SHAKE256, SECURITY_BITS,
                                &(message_part){message, message_len}, 1, dst, dst_len);
  map_and_add(r, stream);
  return status;
}
