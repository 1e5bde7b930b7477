#include "base/bytes.h"
#include "base/ct.h"
#include "curve25519/montgomery.h"
#include "curvet/sha2.h"
#include "curvet/x25519.h"
#include "protocols/device/suite.h"

static const char NOISE_NAME[] = "Noise_XK_25519_ChaChaPoly_SHA256";
static const char CPACE_DSI[] = "CPace255";

static curvet_status multiply(uint8_t *out, const uint8_t *secret, const uint8_t *peer,
                              const curvet_progress *progress) {
  uint8_t product[KEY_SIZE];
  curvet_status status = curvet_x25519_with_progress(product, secret, peer, progress);
  bytes_copy(out, product, KEY_SIZE);
  curvet_wipe(product, sizeof product);
  /* A clamped scalar gives zero exactly for a point of small order, whatever its other bits. */
  CURVET_DECLASSIFY(&status, sizeof status);
  return status;
}

static void keygen(curvet_key_pair *pair, const uint8_t *seed, const curvet_progress *progress) {
  bytes_copy(pair->secret_key, seed, KEY_SIZE);
  curvet_x25519_public_key_with_progress(pair->public_key, seed, progress);
}

/* Without the test of the encoding, one key could be enrolled under several. On the curve and on
 * its twist, a point has small order exactly if three doublings take it to z = 0. */
static curvet_status check_key(const uint8_t *public_key) {
  fe x, z = {{1}}, sum, difference;
  uint8_t canonical[KEY_SIZE];
  fe_from_bytes(&x, public_key);
  fe_to_bytes(canonical, &x);
  for (int i = 0; i < 3; i++) {
    fe_add(&sum, &x, &z);
    fe_sub(&difference, &x, &z);
    fe_square(&sum, &sum);
    fe_square(&difference, &difference);
    fe_mul(&x, &sum, &difference);   /* (x^2 - z^2)^2 */
    fe_sub(&sum, &sum, &difference); /* 4xz */
    fe_mul_small(&z, &sum, (MONTGOMERY_A + 2) / 4);
    fe_add(&z, &z, &difference);
    fe_mul(&z, &z, &sum); /* 4xz (x^2 + Axz + z^2) */
  }
  bool good = curvet_equal(canonical, public_key, KEY_SIZE) && !fe_is_zero(&z);
  return good ? CURVET_OK : CURVET_BAD_POINT;
}

static curvet_status dh(uint8_t *out, const uint8_t *secret, const uint8_t *peer, const void *table,
                        const curvet_progress *progress) {
  (void)table;
  return multiply(out, secret, peer, progress);
}

static curvet_status dh_twice(uint8_t *out_a, uint8_t *out_b, const uint8_t *secret_a,
                              const uint8_t *secret_b, const uint8_t *peer,
                              const curvet_progress *progress) {
  curvet_status status = multiply(out_a, secret_a, peer, progress);
  return status == CURVET_OK ? multiply(out_b, secret_b, peer, progress) : status;
}

static curvet_status cpace_share(uint8_t *share, uint8_t *secret, const uint8_t *random,
                                 const uint8_t *string, size_t len,
                                 const curvet_progress *progress) {
  uint8_t digest[CURVET_SHA512_SIZE], generator[KEY_SIZE];
  curvet_sha512(digest, string, len);
  curvet_x25519_map_to_curve(generator, digest);
  bytes_copy(secret, random, KEY_SIZE);
  curvet_status status = multiply(share, secret, generator, progress);
  curvet_wipe(digest, sizeof digest);
  curvet_wipe(generator, sizeof generator);
  return status;
}

const curvet_suite curvet_suite_x25519 = {
    .id = CURVET_SUITE_ID_X25519,
    .keygen = keygen,
    .check_key = check_key,
    .noise_name = NOISE_NAME,
    .noise_name_len = sizeof NOISE_NAME - 1,
    .dh = dh,
    .dh_twice = dh_twice,
    .cpace_dsi = CPACE_DSI,
    .cpace_dsi_len = sizeof CPACE_DSI - 1,
    .cpace_block_size = 128,
    .cpace_hash = curvet_sha512,
    .cpace_share = cpace_share,
    .cpace_multiply = multiply,
};
