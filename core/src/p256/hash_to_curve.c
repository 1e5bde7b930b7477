/* NIST P-256, in Montgomery's form. */
#include "curvet/p256.h"
#include "modular/montgomery.h"
#include "p256/constants.h"
#include "p256/maps.h"

static void fe_mul(fe *r, const fe *a, const fe *b) {
  fe product;
  montgomery_mul(product.v, a->v, b->v, PRIME, 1 /* p = -1 modulo 2^96 */, FE_LIMBS);
  *r = product;
}

static void fe_sqr_run(fe *a, size_t count, size_t times) {
  for (size_t done = 0; done < times; done++) {
    for (size_t i = 0; i < count; i++) fe_mul(&a[i], &a[i], &a[i]);
  }
}

#include "weierstrass/field256.inc"
#include "weierstrass/points.inc"
#include "weierstrass/sec1.inc"
#include "weierstrass/sswu.inc"

void curvet_p256_map_sswu(uint8_t out[POINT_SIZE], const fe *u, size_t count) {
  point sum;
  sswu_map(&sum, u, count);
  point_compress(out, &sum);
  curvet_wipe(&sum, sizeof sum);
}

curvet_status curvet_p256_hash_to_curve(uint8_t out[POINT_SIZE], const uint8_t *message,
                                        size_t message_len, const uint8_t *dst, size_t dst_len) {
  return hash_and_map(out, curvet_p256_map_sswu, 2, (message_part){message, message_len}, dst,
                      dst_len);
}

curvet_status curvet_p256_encode_to_curve(uint8_t out[POINT_SIZE], const uint8_t *message,
                                          size_t message_len, const uint8_t *dst, size_t dst_len) {
  return hash_and_map(out, curvet_p256_map_sswu, 1, (message_part){message, message_len}, dst,
                      dst_len);
}
