#include "base/bytes.h"
#include "curve25519/montgomery.h"
#include "curvet/curve25519.h"
#include "hash/expand.h"

enum { WIDE_BYTES = 48 }; /* the suites' L */

static void fe_from_wide(fe *r, const uint8_t in[WIDE_BYTES]) {
  fe high;
  limbs_from_be(high.limbs, FE_LIMBS, in, WIDE_BYTES - FE_BYTES);
  limbs_from_be(r->limbs, FE_LIMBS, in + WIDE_BYTES - FE_BYTES, FE_BYTES);
  fe_mul_small(&high, &high, 38);
  fe_add(r, r, &high);
  curvet_wipe(&high, sizeof high);
}

/* Maps `count` field elements, adds the points and clears the cofactor. Both curves' suites do it
 * on edwards25519; they differ only in the image of 0, and only by a point of order 2. */
static curvet_status hash(uint8_t out[FE_BYTES], void (*encode)(uint8_t *, const edwards_point *),
                          size_t count, message_part message, const uint8_t *dst, size_t dst_len) {
  struct {
    uint8_t uniform[2 * WIDE_BYTES];
    fe element;
    edwards_point term, sum;
  } secret;
  curvet_status status = curvet_expand_message_xmd(secret.uniform, count * WIDE_BYTES,
                                                   &curvet_hash_sha512, &message, 1, dst, dst_len);
  if (status != CURVET_OK) {
    bytes_fill(out, 0, FE_BYTES);
    return status;
  }
  edwards_set_identity(&secret.sum);
  for (size_t i = 0; i < count; i++) {
    fe_from_wide(&secret.element, secret.uniform + i * WIDE_BYTES);
    curvet_elligator2_map(&secret.term, &secret.element);
    curvet_edwards25519_add(&secret.sum, &secret.sum, &secret.term);
  }
  edwards_clear_cofactor(&secret.sum, &secret.sum);
  encode(out, &secret.sum);
  curvet_wipe(&secret, sizeof secret);
  return CURVET_OK;
}

curvet_status curvet_curve25519_hash_to_curve(uint8_t point[CURVET_CURVE25519_POINT_SIZE],
                                              const uint8_t *message, size_t message_len,
                                              const uint8_t *dst, size_t dst_len) {
  return hash(point, curvet_montgomery25519_encode, 2, (message_part){message, message_len}, dst,
              dst_len);
}

curvet_status curvet_curve25519_encode_to_curve(uint8_t point[CURVET_CURVE25519_POINT_SIZE],
                                                const uint8_t *message, size_t message_len,
                                                const uint8_t *dst, size_t dst_len) {
  return hash(point, curvet_montgomery25519_encode, 1, (message_part){message, message_len}, dst,
              dst_len);
}

curvet_status curvet_edwards25519_hash_to_curve(uint8_t point[CURVET_CURVE25519_POINT_SIZE],
                                                const uint8_t *message, size_t message_len,
                                                const uint8_t *dst, size_t dst_len) {
  return hash(point, curvet_edwards25519_encode, 2, (message_part){message, message_len}, dst,
              dst_len);
}

curvet_status curvet_edwards25519_encode_to_curve(uint8_t point[CURVET_CURVE25519_POINT_SIZE],
                                                  const uint8_t *message, size_t message_len,
                                                  const uint8_t *dst, size_t dst_len) {
  return hash(point, curvet_edwards25519_encode, 1, (message_part){message, message_len}, dst,
              dst_len);
}
