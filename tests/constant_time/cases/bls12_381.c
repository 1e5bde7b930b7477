#include "curvet/bls12_381.h"

#include "curvet/bls.h"
#include "harness.h"

static const uint8_t DST[] = "tag";

static void secret_scalar(curvet_bls12_381_scalar* k) {
  uint8_t bytes[48];
  fill_secret(bytes, sizeof bytes);
  curvet_bls12_381_scalar_reduce(k, bytes, sizeof bytes);
}

/* Hashes a secret message, so both points are secret. */
static void secret_points(curvet_bls12_381_g1* p, curvet_bls12_381_g2* q) {
  uint8_t message[20];
  fill_secret(message, sizeof message);
  EXPECT_OK(curvet_bls12_381_g1_encode_to_curve(p, message, sizeof message, DST, sizeof DST));
  EXPECT_OK(curvet_bls12_381_g1_hash_to_curve(p, message, sizeof message, DST, sizeof DST));
  EXPECT_OK(curvet_bls12_381_g2_hash_to_curve(q, message, sizeof message, DST, sizeof DST));
  EXPECT_OK(curvet_bls12_381_g2_encode_to_curve(q, message, sizeof message, DST, sizeof DST));
}

CASE(bls12_381_scalars, CURVET_CPU_PORTABLE) {
  curvet_bls12_381_scalar a, b;
  uint8_t bytes[CURVET_BLS12_381_SCALAR_SIZE];
  secret_scalar(&a);
  curvet_bls12_381_scalar_encode(bytes, &a);
  EXPECT_OK(curvet_bls12_381_scalar_decode(&b, bytes));
  curvet_bls12_381_scalar_invert(&b, &b);
  curvet_bls12_381_scalar_mul(&b, &b, &a);
  curvet_bls12_381_scalar_neg(&a, &b);
  curvet_bls12_381_scalar_add(&a, &a, &b);
  EXPECT(curvet_bls12_381_scalar_is_zero(&a), true);
}

CASE(bls12_381_points, CURVET_CPU_ADX) {
  curvet_bls12_381_scalar k;
  curvet_bls12_381_g1 p, other_p;
  curvet_bls12_381_g2 q, other_q;
  uint8_t bytes[CURVET_BLS12_381_G2_UNCOMPRESSED_SIZE];
  secret_scalar(&k);
  secret_points(&p, &q);

  curvet_bls12_381_g1_mul(&p, &p, &k);
  curvet_bls12_381_g1_encode_uncompressed(bytes, &p);
  EXPECT_OK(curvet_bls12_381_g1_decode(&other_p, bytes, CURVET_BLS12_381_G1_UNCOMPRESSED_SIZE));
  curvet_bls12_381_g1_encode(bytes, &other_p);
  EXPECT_OK(curvet_bls12_381_g1_decode_or_identity(&other_p, bytes, CURVET_BLS12_381_G1_SIZE));
  EXPECT(curvet_bls12_381_g1_equal(&p, &other_p), true);
  curvet_bls12_381_g1_neg(&p, &p);
  curvet_bls12_381_g1_add(&p, &p, &other_p);
  EXPECT(curvet_bls12_381_g1_is_identity(&p), true);

  curvet_bls12_381_g2_mul(&q, &q, &k);
  curvet_bls12_381_g2_encode(bytes, &q);
  EXPECT_OK(curvet_bls12_381_g2_decode(&other_q, bytes, CURVET_BLS12_381_G2_SIZE));
  EXPECT(curvet_bls12_381_g2_equal(&q, &other_q), true);
  curvet_bls12_381_g2_neg(&q, &q);
  curvet_bls12_381_g2_add(&q, &q, &other_q);
  curvet_bls12_381_g2_encode_uncompressed(bytes, &q);
  EXPECT_OK(curvet_bls12_381_g2_decode_or_identity(&q, bytes, sizeof bytes));
  EXPECT(curvet_bls12_381_g2_is_identity(&q), true);
}

CASE(bls12_381_pairing, CURVET_CPU_ADX) {
  enum { PAIRS = 10 }; /* enough for the affine loop */
  curvet_bls12_381_scalar k;
  curvet_bls12_381_g1 p[PAIRS];
  curvet_bls12_381_g2 q[PAIRS];
  curvet_bls12_381_gt one_pair, all_pairs;
  uint8_t bytes[CURVET_BLS12_381_GT_SIZE], count = PAIRS;
  secret_points(p, q);
  for (int i = 1; i < PAIRS; i++) p[i] = p[0], q[i] = q[0];
  mark_secret(&count, 1);
  curvet_bls12_381_scalar_reduce(&k, &count, 1);

  curvet_bls12_381_pairing(&one_pair, p, q, 1);
  curvet_bls12_381_pairing(&all_pairs, p, q, PAIRS);
  curvet_bls12_381_gt_encode(bytes, &one_pair);
  EXPECT_OK(curvet_bls12_381_gt_decode(&one_pair, bytes));
  curvet_bls12_381_gt_pow(&one_pair, &one_pair, &k);
  EXPECT(curvet_bls12_381_gt_equal(&one_pair, &all_pairs), true);
  curvet_bls12_381_gt_invert(&one_pair, &one_pair);
  curvet_bls12_381_gt_mul(&one_pair, &one_pair, &all_pairs);
  EXPECT(curvet_bls12_381_gt_is_one(&one_pair), true);
}

CASE(bls12_381_signing, CURVET_CPU_ADX) {
  uint8_t seed[CURVET_BLS_MIN_SEED_SIZE], secret[CURVET_BLS_SECRET_SIZE], message[20];
  uint8_t public_key[CURVET_BLS_MAX_PUBLIC_KEY_SIZE], signature[CURVET_BLS_MAX_SIGNATURE_SIZE];
  fill_secret(seed, sizeof seed);
  fill_secret(message, sizeof message);
  EXPECT_OK(curvet_bls_keygen(secret, seed, sizeof seed, message, sizeof message));
  EXPECT_OK(curvet_bls_derive_child(secret, secret, 1));
  for (curvet_bls_variant variant = CURVET_BLS_MIN_PK; variant <= CURVET_BLS_MIN_SIG_SWIFTEC;
       variant++) {
    const curvet_bls_suite suite = {variant, CURVET_BLS_AUG, NULL, 0};
    curvet_bls_private_key key;
    EXPECT_OK(curvet_bls_import(&key, public_key, variant, secret));
    EXPECT_OK(curvet_bls_sign(signature, &suite, &key, message, sizeof message));
    EXPECT_OK(curvet_bls_prove_possession(signature, &key));
  }
}
