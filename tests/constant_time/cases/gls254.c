#include "curvet/gls254.h"

#include "harness.h"

CASE(gls254_multiply, CURVET_CPU_CLMUL) {
  uint8_t key[CURVET_GLS254_SCALAR_SIZE], point[CURVET_GLS254_POINT_SIZE], out[32];
  uint8_t zero[32] = {0};
  fill_secret(key, sizeof key);
  mark_secret(zero, sizeof zero);
  EXPECT_OK(curvet_gls254_mulgen(point, key));
  mark_secret(point, sizeof point);
  EXPECT_OK(curvet_gls254_mul(out, point, key));
  EXPECT_OK(curvet_gls254_ecdh(out, key, point));
  EXPECT(curvet_gls254_ecdh(out, key, zero), CURVET_BAD_POINT);
  EXPECT(curvet_gls254_ecdh(out, zero, point), CURVET_BAD_SCALAR);
}

CASE(gls254_uniform, CURVET_CPU_CLMUL) {
  uint8_t seed[CURVET_GLS254_UNIFORM_SEED_SIZE], key[CURVET_GLS254_SCALAR_SIZE];
  uint8_t ours[CURVET_GLS254_UNIFORM_SIZE], theirs[CURVET_GLS254_UNIFORM_SIZE];
  uint8_t point[CURVET_GLS254_POINT_SIZE], secret[CURVET_GLS254_SECRET_SIZE], zero[32] = {0};
  fill_secret(seed, sizeof seed);
  fill_secret(theirs, sizeof theirs);
  mark_secret(zero, sizeof zero);
  curvet_gls254_uniform_decode(point, theirs);
  EXPECT_OK(curvet_gls254_uniform_keygen(key, ours, NULL, seed));
  EXPECT_OK(curvet_gls254_uniform_keygen(key, ours, point, seed));
  EXPECT_OK(curvet_gls254_uniform_exchange(secret, key, ours, theirs, true));
  for (int i = 0; i < 8; i++) { /* enough to need a second set of tries */
    fill_secret(seed, sizeof seed);
    EXPECT_OK(curvet_gls254_uniform_encode(ours, point, seed));
  }
  EXPECT(curvet_gls254_uniform_encode(ours, zero, seed), CURVET_BAD_POINT);
}
