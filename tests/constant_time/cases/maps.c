#include "curvet/bls12_381.h"
#include "curvet/p256.h"
#include "curvet/secp256k1.h"
#include "harness.h"

static uint8_t secret[64], point[33], encoded[64], key[32], out[32];
static const uint8_t dst[] = "tag";

CASE(maps_p256, CURVET_CPU_PORTABLE) {
  fill_secret(secret, sizeof secret);
  EXPECT_OK(curvet_p256_hash_to_curve(point, secret, sizeof secret, dst, sizeof dst));
  EXPECT_OK(curvet_p256_encode_to_curve(point, secret, sizeof secret, dst, sizeof dst));
}

CASE(maps_secp256k1, CURVET_CPU_ADX) {
  fill_secret(secret, sizeof secret);
  EXPECT_OK(curvet_secp256k1_hash_to_curve(point, secret, sizeof secret, dst, sizeof dst));
  EXPECT_OK(curvet_secp256k1_encode_to_curve(point, secret, sizeof secret, dst, sizeof dst));
  EXPECT_OK(curvet_secp256k1_hash_swiftec(point, secret, sizeof secret, dst, sizeof dst));
}

CASE(maps_bls12_381, CURVET_CPU_ADX) {
  curvet_bls12_381_g1 p;
  curvet_bls12_381_g2 q;
  fill_secret(secret, sizeof secret);
  EXPECT_OK(curvet_bls12_381_g1_hash_swiftec(&p, secret, sizeof secret, dst, sizeof dst));
  EXPECT_OK(curvet_bls12_381_g2_hash_swiftec(&q, secret, sizeof secret, dst, sizeof dst));
}

CASE(maps_elligator_swift, CURVET_CPU_ADX) {
  for (int i = 0; i < 8; i++) { /* enough for tries that fail each test */
    fill_secret(secret, sizeof secret);
    secret[0] ^= (uint8_t)i;
    curvet_secp256k1_uniform_decode(point, secret);
    EXPECT_OK(curvet_secp256k1_uniform_encode(encoded, point, secret));
  }
  EXPECT_OK(curvet_secp256k1_uniform_keygen(key, encoded, NULL, secret));
  EXPECT_OK(curvet_secp256k1_uniform_keygen(key, encoded, point, secret));
  EXPECT_OK(curvet_secp256k1_uniform_ecdh(out, key, secret));
  EXPECT_OK(curvet_secp256k1_uniform_exchange(out, key, encoded, secret, true));

  point[0] ^= 4;
  EXPECT(curvet_secp256k1_uniform_encode(encoded, point, secret), CURVET_BAD_POINT);
  EXPECT(curvet_secp256k1_uniform_keygen(key, encoded, point, secret), CURVET_BAD_POINT);
  mark_secret(key, sizeof key);
  EXPECT(curvet_secp256k1_uniform_exchange(out, key, encoded, secret, false), CURVET_BAD_SCALAR);
}
