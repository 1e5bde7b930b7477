/* Hashing to the three forms of Curve25519, and both Elligators. `size` picks the Elligator. */
#include "curvet/curve25519.h"

#include "curvet/ristretto255.h"
#include "export.h"

WASM_EXPORT_HASH(curve25519_hash_to_curve)
WASM_EXPORT_HASH(curve25519_encode_to_curve)
WASM_EXPORT_HASH(edwards25519_hash_to_curve)
WASM_EXPORT_HASH(edwards25519_encode_to_curve)

curvet_status WASM_EXPORT(ristretto255_hash_to_group)(uint8_t *out, const uint8_t *message,
                                                      size_t message_len, const uint8_t *dst,
                                                      size_t dst_len) {
  curvet_ristretto255_point point;
  curvet_status status =
      curvet_ristretto255_hash_to_group(&point, message, message_len, dst, dst_len);
  curvet_ristretto255_point_encode(out, &point);
  return status;
}

curvet_status WASM_EXPORT(uniform_keygen)(uint8_t *key, uint8_t *encoded, const uint8_t *seed,
                                          size_t size) {
  return curvet_x25519_uniform_keygen(key, encoded, size, NULL, seed);
}

curvet_status WASM_EXPORT(uniform_encode)(uint8_t *encoded, const uint8_t *point,
                                          const uint8_t *seed) {
  return curvet_x25519_uniform_encode(encoded, point, seed);
}

curvet_status WASM_EXPORT(uniform_decode)(uint8_t *point, const uint8_t *encoded, size_t size) {
  return curvet_x25519_uniform_decode(point, encoded, size);
}

curvet_status WASM_EXPORT(uniform_exchange)(uint8_t *secret, const uint8_t *key,
                                            const uint8_t *ours, const uint8_t *theirs,
                                            bool initiator, size_t size) {
  return curvet_x25519_uniform_exchange(secret, key, ours, theirs, size, initiator);
}
