/* Hashing to secp256k1, and ElligatorSwift. */
#include "curvet/secp256k1.h"

#include "export.h"

WASM_EXPORT_HASH(secp256k1_hash_to_curve)
WASM_EXPORT_HASH(secp256k1_encode_to_curve)
WASM_EXPORT_HASH(secp256k1_hash_swiftec)

curvet_status WASM_EXPORT(uniform_keygen)(uint8_t *key, uint8_t *encoded, const uint8_t *seed) {
  return curvet_secp256k1_uniform_keygen(key, encoded, NULL, seed);
}

curvet_status WASM_EXPORT(uniform_encode)(uint8_t *encoded, const uint8_t *point,
                                          const uint8_t *seed) {
  return curvet_secp256k1_uniform_encode(encoded, point, seed);
}

curvet_status WASM_EXPORT(uniform_decode)(uint8_t *point, const uint8_t *encoded) {
  curvet_secp256k1_uniform_decode(point, encoded);
  return CURVET_OK;
}

curvet_status WASM_EXPORT(uniform_exchange)(uint8_t *secret, const uint8_t *key,
                                            const uint8_t *ours, const uint8_t *theirs,
                                            bool initiator) {
  return curvet_secp256k1_uniform_exchange(secret, key, ours, theirs, initiator);
}
