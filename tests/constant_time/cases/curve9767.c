#include "curvet/curve9767.h"

#include "harness.h"

static uint8_t secret[96], out[64], public_key[CURVET_CURVE9767_POINT_SIZE];

CASE(curve9767_protocols, CURVET_CPU_AVX2) {
  curvet_curve9767_private_key key;
  fill_secret(secret, sizeof secret);
  curvet_curve9767_keygen(&key, public_key, secret, 32);
  curvet_curve9767_sign(out, &key, CURVET_CURVE9767_OID_SHA3_256, secret + 32, 32);
  curvet_curve9767_sign_hedged(out, &key, CURVET_CURVE9767_OID_SHA3_256, secret, 32, secret + 64);
  mark_secret(public_key, sizeof public_key);
  EXPECT_OK(curvet_curve9767_ecdh(out, sizeof out, &key, public_key));
  secret[31] |= 0x80;
  EXPECT(curvet_curve9767_ecdh(out, sizeof out, &key, secret), CURVET_BAD_POINT);
}

CASE(curve9767_batch, CURVET_CPU_AVX2) {
  enum { COUNT = 9, DIGEST_SIZE = 8 };
  static uint8_t signatures[COUNT * CURVET_CURVE9767_SIGNATURE_SIZE];
  curvet_curve9767_private_key key;
  fill_secret(secret, sizeof secret);
  curvet_curve9767_keygen(&key, public_key, secret, 32);
  curvet_curve9767_sign_batch(signatures, &key, CURVET_CURVE9767_OID_SHA3_256, secret, DIGEST_SIZE,
                              COUNT);
}

CASE(curve9767_group, CURVET_CPU_AVX2) {
  static curvet_curve9767_pinned_key pinned;
  curvet_curve9767_scalar k[2];
  curvet_curve9767_point p[2];
  fill_secret(secret, sizeof secret);
  curvet_curve9767_scalar_reduce(&k[0], secret);
  curvet_curve9767_scalar_from_seed(&k[1], secret, 32);
  curvet_curve9767_scalar_add(&k[0], &k[0], &k[1]);
  curvet_curve9767_scalar_mul(&k[0], &k[0], &k[1]);
  curvet_curve9767_scalar_sub(&k[0], &k[0], &k[1]);
  curvet_curve9767_scalar_encode(out, &k[0]);
  EXPECT_OK(curvet_curve9767_scalar_decode(&k[0], out));

  curvet_curve9767_hash_to_curve(&p[0], secret, sizeof secret);
  EXPECT_OK(curvet_curve9767_hash_to_curve_with_dst(&p[1], secret, 50, (const uint8_t*)"tag", 3));
  curvet_curve9767_point_neg(&p[0], &p[0]);
  curvet_curve9767_point_add(&p[0], &p[0], &p[1]);
  curvet_curve9767_point_mul(&p[0], &p[0], &k[0]);
  curvet_curve9767_point_mul_each(p, &p[0], k, 2, NULL);
  curvet_curve9767_point_mulgen(&p[0], &k[0]);
  curvet_curve9767_point_encode(out, &p[0]);
  EXPECT_OK(curvet_curve9767_point_decode(&p[0], out));
  EXPECT(curvet_curve9767_point_is_neutral(&p[0]), false);

  mark_public(out, CURVET_CURVE9767_POINT_SIZE);
  EXPECT_OK(curvet_curve9767_pin_vartime(&pinned, out));
  curvet_curve9767_point_mul_pinned(&p[0], &pinned, &k[1]);
  curvet_curve9767_derive_secret(out, sizeof out, &p[0]);
}
