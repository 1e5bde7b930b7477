/* Runs each Curve9767 operation with several secrets, and checks the results against each other.
 * Each is called from one place with the same buffers, so that its traces can be compared. */
#include <string.h>

#include "curvet/curve9767.h"

enum { ROUNDS = 4, SIZE = 32, MESSAGE_SIZE = 48 };

static const char OID[] = CURVET_CURVE9767_OID_SHA3_256;

static uint8_t seed[MESSAGE_SIZE], public_key[SIZE], peer[SIZE];
static curvet_curve9767_private_key key;
static curvet_curve9767_scalar scalar, peer_scalar;
static curvet_curve9767_point point, product;
static curvet_curve9767_pinned_key pinned;

static bool encodes_to(const curvet_curve9767_point* a, const uint8_t expected[SIZE]) {
  uint8_t encoding[SIZE];
  curvet_curve9767_point_encode(encoding, a);
  return curvet_equal(encoding, expected, SIZE);
}

/* The comb and the window give the same public key. */
static bool makes_key(void) {
  static const uint8_t GENERATOR[SIZE] = {0};
  curvet_curve9767_keygen(&key, public_key, seed, SIZE);
  curvet_curve9767_scalar_from_seed(&scalar, seed, SIZE);
  curvet_curve9767_point_mulgen(&product, &scalar);
  if (!encodes_to(&product, public_key)) return false;
  if (curvet_curve9767_point_decode(&point, GENERATOR) != CURVET_OK) return false;
  curvet_curve9767_point_mul(&product, &point, &scalar);
  return encodes_to(&product, public_key);
}

/* The peer gets the same secret from this key's table. */
static bool agrees(void) {
  static uint8_t ours[SIZE], theirs[SIZE];
  if (curvet_curve9767_ecdh(ours, SIZE, &key, peer) != CURVET_OK) return false;
  curvet_curve9767_point_mul_pinned(&product, &pinned, &peer_scalar);
  curvet_curve9767_derive_secret(theirs, SIZE, &product);
  return curvet_equal(ours, theirs, SIZE);
}

static bool signs(void) {
  static uint8_t signature[CURVET_CURVE9767_SIGNATURE_SIZE];
  curvet_curve9767_sign(signature, &key, OID, seed, SIZE);
  return curvet_curve9767_verify_vartime(signature, public_key, OID, seed, SIZE) == CURVET_OK &&
         curvet_curve9767_verify_pinned_vartime(signature, &pinned, OID, seed, SIZE) == CURVET_OK &&
         curvet_curve9767_verify_pinned_vartime(signature, &pinned, OID, seed, SIZE - 1) !=
             CURVET_OK;
}

/* The hash is on the curve: decoding recovers its y. Its encoding seeds the next round. */
static bool hashes(void) {
  curvet_curve9767_hash_to_curve(&product, seed, MESSAGE_SIZE);
  curvet_curve9767_point_encode(seed, &product);
  return curvet_curve9767_point_decode(&point, seed) == CURVET_OK &&
         curvet_equal(&point, &product, sizeof point);
}

int main(void) {
  /* The first peer is the generator, whose encoding is all zeros and whose scalar is 1. */
  if (curvet_curve9767_scalar_decode(&peer_scalar, (const uint8_t[SIZE]){1}) != CURVET_OK) return 1;
  for (int round = 0; round < ROUNDS; round++) {
    if (!makes_key() || curvet_curve9767_pin_vartime(&pinned, public_key) != CURVET_OK) return 1;
    if (!agrees() || !signs() || !hashes()) return 1;
    memcpy(peer, public_key, SIZE);
    peer_scalar = scalar;
  }
  return 0;
}
