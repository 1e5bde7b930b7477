/* Binary Elligator Squared on GLS254. */
#include "curvet/gls254.h"

#include "export.h"

size_t WASM_EXPORT(gls254_uniform_size)(void) { return CURVET_GLS254_UNIFORM_SIZE; }

curvet_status WASM_EXPORT(uniform_keygen)(uint8_t *key, uint8_t *encoded, const uint8_t *seed) {
  return curvet_gls254_uniform_keygen(key, encoded, NULL, seed);
}

curvet_status WASM_EXPORT(uniform_encode)(uint8_t *encoded, const uint8_t *point,
                                          const uint8_t *seed) {
  return curvet_gls254_uniform_encode(encoded, point, seed);
}

curvet_status WASM_EXPORT(uniform_decode)(uint8_t *point, const uint8_t *encoded) {
  curvet_gls254_uniform_decode(point, encoded);
  return CURVET_OK;
}

curvet_status WASM_EXPORT(uniform_exchange)(uint8_t *secret, const uint8_t *key,
                                            const uint8_t *ours, const uint8_t *theirs,
                                            bool initiator) {
  return curvet_gls254_uniform_exchange(secret, key, ours, theirs, initiator);
}
