#include "secp256k1/curve.inc"
#include "weierstrass/isogeny.inc"
#include "weierstrass/sswu.inc"

void curvet_secp256k1_map_sswu(uint8_t out[POINT_SIZE], const fe *u, size_t count) {
  point sum;
  sswu_map(&sum, u, count);
  isogeny_map(&sum, &sum);
  point_compress(out, &sum);
  curvet_wipe(&sum, sizeof sum);
}

/* The sign of y is that of t, so a compressed point needs no square root. */
void curvet_secp256k1_map_swiftec(uint8_t out[POINT_SIZE], const fe pair[2]) {
  fraction x;
  swiftec_x(&x, &pair[0], &pair[1]);
  fe_invert(&x.bottom, &x.bottom);
  fe_mul(&x.top, &x.top, &x.bottom);
  sec1_write(out, &x.top, fe_sgn0(&pair[1]));
  curvet_wipe(&x, sizeof x);
}

static void map_pair(uint8_t out[POINT_SIZE], const fe *pair, size_t count) {
  CURVET_ASSERT(count == 2);
  curvet_secp256k1_map_swiftec(out, pair);
}

curvet_status curvet_secp256k1_hash_to_curve(uint8_t out[POINT_SIZE], const uint8_t *message,
                                             size_t message_len, const uint8_t *dst,
                                             size_t dst_len) {
  return hash_and_map(out, curvet_secp256k1_map_sswu, 2, (message_part){message, message_len}, dst,
                      dst_len);
}

curvet_status curvet_secp256k1_encode_to_curve(uint8_t out[POINT_SIZE], const uint8_t *message,
                                               size_t message_len, const uint8_t *dst,
                                               size_t dst_len) {
  return hash_and_map(out, curvet_secp256k1_map_sswu, 1, (message_part){message, message_len}, dst,
                      dst_len);
}

curvet_status curvet_secp256k1_hash_swiftec(uint8_t out[POINT_SIZE], const uint8_t *message,
                                            size_t message_len, const uint8_t *dst,
                                            size_t dst_len) {
  return hash_and_map(out, map_pair, 2, (message_part){message, message_len}, dst, dst_len);
}
