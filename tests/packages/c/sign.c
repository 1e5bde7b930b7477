/* Signs a message on Curve9767, and prints the public key and the signature in hex. */
#include <curvet/curve9767.h>
#include <curvet/sha3.h>
#include <stdio.h>

static void print_hex(const uint8_t* bytes, size_t len) {
  for (size_t i = 0; i < len; i++) printf("%02x", bytes[i]);
  printf("\n");
}

int main(void) {
  static const uint8_t message[] = "Pay Ada 10 coins.";
  static const uint8_t seed[CURVET_CURVE9767_SEED_SIZE] = {1}; /* A real seed is random. */
  const char* oid = CURVET_CURVE9767_OID_SHA3_256;
  uint8_t digest[CURVET_SHA3_256_SIZE];
  uint8_t public_key[CURVET_CURVE9767_POINT_SIZE];
  uint8_t signature[CURVET_CURVE9767_SIGNATURE_SIZE];
  curvet_curve9767_private_key key;

  curvet_sha3_256(digest, message, sizeof message - 1);
  curvet_curve9767_keygen(&key, public_key, seed, sizeof seed);
  curvet_curve9767_sign(signature, &key, oid, digest, sizeof digest);
  print_hex(public_key, sizeof public_key);
  print_hex(signature, sizeof signature);
  return curvet_curve9767_verify_vartime(signature, public_key, oid, digest, sizeof digest) !=
         CURVET_OK;
}
