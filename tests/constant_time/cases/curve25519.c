#include "curvet/curve25519.h"

#include "curve25519/ed25519.h"
#include "curve25519/ristretto.h"
#include "curvet/ed25519.h"
#include "curvet/ristretto255.h"
#include "harness.h"

#define TUNED (CURVET_CPU_ADX | CURVET_CPU_AVX2)

static uint8_t secret[64], point[32], out[64];
static const uint8_t dst[] = "tag";

CASE(curve25519_ristretto255, TUNED) {
  curvet_ristretto255_point a, b;
  fill_secret(secret, sizeof secret);
  curvet_ristretto255_scalar_from_uniform(out, secret);
  curvet_ristretto255_point_from_uniform(&a, secret);
  EXPECT_OK(curvet_ristretto255_hash_to_group(&b, secret, sizeof secret, dst, sizeof dst));
  curvet_ristretto255_point_mul(&a, &a, secret);
  curvet_ristretto255_point_mulgen(&b, secret);
  curvet_ristretto255_point_add(&a, &a, &b);
  curvet_ristretto255_point_encode(point, &a);
  EXPECT_OK(curvet_ristretto255_point_decode(&a, point));
  EXPECT_OK(curvet_ristretto255_mul(out, point, secret));
  point[0] ^= 1;
  EXPECT(curvet_ristretto255_mul(out, point, secret), CURVET_BAD_POINT);
}

CASE(curve25519_ristretto255_batch, TUNED | CURVET_CPU_IFMA) {
  ristretto_pending pending[RISTRETTO_MAX_PENDING];
  uint8_t products[RISTRETTO_MAX_PENDING][RISTRETTO_BYTES];
  edwards_point a;
  scalar k;
  for (size_t i = 0; i < RISTRETTO_MAX_PENDING; i++) {
    fill_secret(secret, sizeof secret);
    curvet_ristretto_from_uniform(&a, secret);
    (void)curvet_scalar25519_from_bytes(&k, secret);
    curvet_ristretto_start_mul(&pending[i], products[i], i == 0 ? NULL : &a, &k);
  }
  curvet_ristretto_finish(pending, RISTRETTO_MAX_PENDING);
}

CASE(curve25519_ed25519_restore, CURVET_CPU_ADX) {
  curvet_ed25519_private_key key;
  fill_secret(secret, sizeof secret);
  fill_public(point, sizeof point);
  curvet_ed25519_private_key_restore(&key, secret, point);
  curvet_ed25519_sign(out, &key, secret + 32, 32);
}

CASE(curve25519_ed25519, TUNED | CURVET_CPU_IFMA) {
  curvet_ed25519_private_key key;
  fill_secret(secret, sizeof secret);
  curvet_ed25519_private_key_from_seed(&key, secret);
  curvet_ed25519_public_key(out, &key);
  curvet_ed25519_sign(out, &key, secret + 32, 32);
  curvet_ed25519_sign_hedged(out, &key, secret + 32, 32, secret, NULL);
}

CASE(curve25519_ed25519_batch, TUNED | CURVET_CPU_IFMA) {
  enum { COUNT = 9 }; /* full vectors, and one left over */
  curvet_ed25519_private_key key;
  const uint8_t* messages[COUNT];
  size_t lens[COUNT];
  uint8_t signatures[COUNT * CURVET_ED25519_SIGNATURE_SIZE];
  fill_secret(secret, sizeof secret);
  for (size_t i = 0; i < COUNT; i++) messages[i] = secret + i, lens[i] = 6 * i;
  curvet_ed25519_private_key_from_seed(&key, secret);
  curvet_ed25519_sign_batch(signatures, &key, messages, lens, COUNT);
  curvet_ed25519_sign(out, &key, messages[3], lens[3]);
  EXPECT(curvet_equal(out, signatures + 3 * sizeof out, sizeof out), true);
}

CASE(curve25519_x25519, TUNED | CURVET_CPU_IFMA) {
  fill_secret(secret, sizeof secret);
  curvet_x25519_public_key(out, secret);
  curvet_x25519_public_key_with_progress(out, secret, NULL);
  curvet_x25519_map_to_curve(point, secret + 32);
  EXPECT_OK(curvet_x25519(out, secret, point));
  EXPECT(curvet_x25519(out, secret, (const uint8_t[32]){1}), CURVET_BAD_POINT);
}

CASE(curve25519_hash_to_curve, CURVET_CPU_ADX) {
  fill_secret(secret, sizeof secret);
  EXPECT_OK(curvet_curve25519_hash_to_curve(point, secret, sizeof secret, dst, sizeof dst));
  EXPECT_OK(curvet_curve25519_encode_to_curve(point, secret, sizeof secret, dst, sizeof dst));
  EXPECT_OK(curvet_edwards25519_hash_to_curve(point, secret, sizeof secret, dst, sizeof dst));
  EXPECT_OK(curvet_edwards25519_encode_to_curve(point, secret, sizeof secret, dst, sizeof dst));
}

CASE(curve25519_uniform, TUNED) {
  uint8_t key[32], encoded[64];
  for (size_t size = 32; size <= 64; size += 32) {
    fill_secret(secret, sizeof secret);
    EXPECT_OK(curvet_x25519_uniform_keygen(key, encoded, size, NULL, secret));
    EXPECT_OK(curvet_x25519_uniform_decode(point, encoded, size));
    EXPECT_OK(curvet_x25519_uniform_keygen(key, encoded, size, point, secret + 32));
    EXPECT_OK(curvet_x25519_uniform_exchange(out, key, encoded, secret, size, true));
  }
  EXPECT_OK(curvet_x25519_uniform_encode(encoded, point, secret));
}
