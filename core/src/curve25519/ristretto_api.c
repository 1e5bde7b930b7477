#include "curve25519/ristretto.h"
#include "curvet/ristretto255.h"

_Static_assert(sizeof(edwards_point) == sizeof(curvet_ristretto255_point), "the public twin");

static edwards_point *writable(curvet_ristretto255_point *point) { return (edwards_point *)point; }

static const edwards_point *readable(const curvet_ristretto255_point *point) {
  return (const edwards_point *)point;
}

curvet_status curvet_ristretto255_mul(uint8_t out[CURVET_RISTRETTO255_POINT_SIZE],
                                      const uint8_t point[CURVET_RISTRETTO255_POINT_SIZE],
                                      const uint8_t factor[CURVET_RISTRETTO255_SCALAR_SIZE]) {
  edwards_point a;
  scalar k;
  limb valid = curvet_ristretto_decode(&a, point);
  (void)curvet_scalar25519_from_bytes(&k, factor);
  curvet_ristretto_mul_to_bytes(out, &a, &k);
  curvet_wipe(&a, sizeof a);
  curvet_wipe(&k, sizeof k);
  return ct_status((uint32_t)valid, CURVET_BAD_POINT);
}

curvet_status curvet_ristretto255_point_decode(curvet_ristretto255_point *r,
                                               const uint8_t in[CURVET_RISTRETTO255_POINT_SIZE]) {
  return ct_status((uint32_t)curvet_ristretto_decode(writable(r), in), CURVET_BAD_POINT);
}

void curvet_ristretto255_point_encode(uint8_t out[CURVET_RISTRETTO255_POINT_SIZE],
                                      const curvet_ristretto255_point *a) {
  curvet_ristretto_encode(out, readable(a));
}

void curvet_ristretto255_point_add(curvet_ristretto255_point *r, const curvet_ristretto255_point *a,
                                   const curvet_ristretto255_point *b) {
  curvet_edwards25519_add(writable(r), readable(a), readable(b));
}

void curvet_ristretto255_point_mul(curvet_ristretto255_point *r, const curvet_ristretto255_point *a,
                                   const uint8_t factor[CURVET_RISTRETTO255_SCALAR_SIZE]) {
  scalar k;
  (void)curvet_scalar25519_from_bytes(&k, factor);
  curvet_edwards25519_mul(writable(r), readable(a), &k);
  curvet_wipe(&k, sizeof k);
}

void curvet_ristretto255_point_mulgen(curvet_ristretto255_point *r,
                                      const uint8_t factor[CURVET_RISTRETTO255_SCALAR_SIZE]) {
  scalar k;
  (void)curvet_scalar25519_from_bytes(&k, factor);
  curvet_edwards25519_mulgen(writable(r), &k);
  curvet_wipe(&k, sizeof k);
}

void curvet_ristretto255_point_from_uniform(curvet_ristretto255_point *r,
                                            const uint8_t in[CURVET_RISTRETTO255_UNIFORM_SIZE]) {
  curvet_ristretto_from_uniform(writable(r), in);
}

curvet_status curvet_ristretto255_hash_to_group(curvet_ristretto255_point *r,
                                                const uint8_t *message, size_t message_len,
                                                const uint8_t *dst, size_t dst_len) {
  return curvet_ristretto_hash(writable(r), message, message_len, dst, dst_len);
}

void curvet_ristretto255_scalar_from_uniform(uint8_t out[CURVET_RISTRETTO255_SCALAR_SIZE],
                                             const uint8_t in[CURVET_RISTRETTO255_UNIFORM_SIZE]) {
  scalar k;
  curvet_scalar25519_from_wide(&k, in);
  curvet_scalar25519_to_bytes(out, &k);
  curvet_wipe(&k, sizeof k);
}
