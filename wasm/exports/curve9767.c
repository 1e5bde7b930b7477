/* Curve9767 as the service uses it: signatures are over the SHA3-256 of the message. */
#include "curvet/curve9767.h"

#include "curvet/sha3.h"
#include "export.h"

size_t WASM_EXPORT(curve9767_key_size)(void) { return sizeof(curvet_curve9767_private_key); }

void WASM_EXPORT(keygen)(curvet_curve9767_private_key *key, uint8_t *public_key,
                         const uint8_t *seed) {
  curvet_curve9767_keygen(key, public_key, seed, CURVET_CURVE9767_SEED_SIZE);
}

/* Deterministic if `noise` is NULL. */
void WASM_EXPORT(sign)(uint8_t *signature, const curvet_curve9767_private_key *key,
                       const uint8_t *message, size_t message_len, const uint8_t *noise) {
  uint8_t digest[CURVET_SHA3_256_SIZE];
  curvet_sha3_256(digest, message, message_len);
  if (noise == NULL) {
    curvet_curve9767_sign(signature, key, CURVET_CURVE9767_OID_SHA3_256, digest, sizeof digest);
  } else {
    curvet_curve9767_sign_hedged(signature, key, CURVET_CURVE9767_OID_SHA3_256, digest,
                                 sizeof digest, noise);
  }
}

curvet_status WASM_EXPORT(verify)(const uint8_t *signature, const uint8_t *public_key,
                                  const uint8_t *message, size_t message_len) {
  uint8_t digest[CURVET_SHA3_256_SIZE];
  curvet_sha3_256(digest, message, message_len);
  return curvet_curve9767_verify_vartime(signature, public_key, CURVET_CURVE9767_OID_SHA3_256,
                                         digest, sizeof digest);
}

curvet_status WASM_EXPORT(ecdh)(uint8_t *out, size_t out_len,
                                const curvet_curve9767_private_key *key, const uint8_t *peer) {
  return curvet_curve9767_ecdh(out, out_len, key, peer);
}

curvet_status WASM_EXPORT(hash_to_curve)(uint8_t *out, const uint8_t *message, size_t message_len,
                                         const uint8_t *dst, size_t dst_len) {
  curvet_curve9767_point point;
  curvet_status status =
      curvet_curve9767_hash_to_curve_with_dst(&point, message, message_len, dst, dst_len);
  curvet_curve9767_point_encode(out, &point);
  return status;
}
