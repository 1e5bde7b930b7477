#include "gls254/keys.h"

#include "gls254/scalar.h"

static void keep_if(uint8_t *bytes, size_t len, uint32_t mask) {
  for (size_t i = 0; i < len; i++) bytes[i] &= (uint8_t)mask;
}

/* `valid` is the mask of whether `base` is fit for multiplication. */
static curvet_status write_product(uint8_t product[CURVET_GLS254_POINT_SIZE],
                                   const gls254_point *base, uint32_t valid,
                                   const uint8_t scalar[CURVET_GLS254_SCALAR_SIZE]) {
  gls254_point point;
  curvet_gls254_multiply(&point, base, scalar);
  uint32_t finite = gls254()->encode(product, &point);
  keep_if(product, CURVET_GLS254_POINT_SIZE, valid);
  curvet_wipe(&point, sizeof point);
  return (curvet_status)ct_select32(valid, ct_status(finite, CURVET_BAD_SCALAR), CURVET_BAD_POINT);
}

curvet_status curvet_gls254_mulgen(uint8_t product[CURVET_GLS254_POINT_SIZE],
                                   const uint8_t scalar[CURVET_GLS254_SCALAR_SIZE]) {
  return write_product(product, NULL, UINT32_MAX, scalar);
}

curvet_status curvet_gls254_mul(uint8_t product[CURVET_GLS254_POINT_SIZE],
                                const uint8_t point[CURVET_GLS254_POINT_SIZE],
                                const uint8_t scalar[CURVET_GLS254_SCALAR_SIZE]) {
  gls254_point base;
  uint32_t valid = gls254()->decode(&base, point, 0);
  curvet_status status = write_product(product, &base, valid, scalar);
  curvet_wipe(&base, sizeof base);
  return status;
}

curvet_status curvet_gls254_agree(uint8_t secret[CURVET_GLS254_SECRET_SIZE],
                                  curvet_shake_state *transcript, gls254_point *peer,
                                  uint32_t valid,
                                  const uint8_t private_key[CURVET_GLS254_SCALAR_SIZE]) {
  uint8_t product[CURVET_GLS254_POINT_SIZE];
  curvet_status status = write_product(product, peer, valid, private_key);
  curvet_shake_absorb(transcript, product, sizeof product);
  curvet_shake_squeeze(secret, CURVET_GLS254_SECRET_SIZE, transcript);
  keep_if(secret, CURVET_GLS254_SECRET_SIZE, ct_equal32(status, CURVET_OK));
  curvet_wipe(product, sizeof product);
  curvet_wipe(transcript, sizeof *transcript);
  curvet_wipe(peer, sizeof *peer);
  return status;
}

curvet_status curvet_gls254_ecdh(uint8_t secret[CURVET_GLS254_SECRET_SIZE],
                                 const uint8_t private_key[CURVET_GLS254_SCALAR_SIZE],
                                 const uint8_t peer[CURVET_GLS254_POINT_SIZE]) {
  static const uint8_t label[] = "curvet gls254 ecdh v1";
  curvet_shake_state transcript;
  curvet_shake256_init(&transcript);
  curvet_shake_absorb(&transcript, label, sizeof label - 1);
  gls254_point point;
  uint32_t valid = gls254()->decode(&point, peer, 0);
  return curvet_gls254_agree(secret, &transcript, &point, valid, private_key);
}
