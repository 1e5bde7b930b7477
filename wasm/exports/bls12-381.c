/* BLS12-381: hashing to its groups, and verifying BLS signatures. Nothing here is secret but the
 * message of a hash. */
#include "curvet/bls.h"
#include "curvet/bls12_381.h"
#include "export.h"

/* `map` is 0 for the _RO_ suite of RFC 9380, 1 for its _NU_ suite, and 2 for SwiftEC. */
curvet_status WASM_EXPORT(bls12_381_hash_to_g1)(uint8_t *out, const uint8_t *message,
                                                size_t message_len, const uint8_t *dst,
                                                size_t dst_len, int map) {
  curvet_bls12_381_g1 point;
  curvet_status status =
      (map == 0   ? curvet_bls12_381_g1_hash_to_curve
       : map == 1 ? curvet_bls12_381_g1_encode_to_curve
                  : curvet_bls12_381_g1_hash_swiftec)(&point, message, message_len, dst, dst_len);
  curvet_bls12_381_g1_encode(out, &point);
  return status;
}

curvet_status WASM_EXPORT(bls12_381_hash_to_g2)(uint8_t *out, const uint8_t *message,
                                                size_t message_len, const uint8_t *dst,
                                                size_t dst_len, int map) {
  curvet_bls12_381_g2 point;
  curvet_status status =
      (map == 0   ? curvet_bls12_381_g2_hash_to_curve
       : map == 1 ? curvet_bls12_381_g2_encode_to_curve
                  : curvet_bls12_381_g2_hash_swiftec)(&point, message, message_len, dst, dst_len);
  curvet_bls12_381_g2_encode(out, &point);
  return status;
}

/* Each function below takes its byte strings as one list, with the tag first. */

static curvet_bls_suite suite_of(curvet_bls_variant variant, curvet_bls_scheme scheme,
                                 curvet_bls_bytes dst) {
  return (curvet_bls_suite){variant, scheme, dst.len == 0 ? NULL : dst.data, dst.len};
}

/* The tag, the signature, the message, the key. */
curvet_status WASM_EXPORT(verify)(curvet_bls_variant variant, curvet_bls_scheme scheme,
                                  const curvet_bls_bytes *list) {
  const curvet_bls_suite suite = suite_of(variant, scheme, list[0]);
  return curvet_bls_verify_vartime(&suite, list[3], list[2], list[1]);
}

/* The tag, the signature, the message, `count` keys. */
curvet_status WASM_EXPORT(fast_aggregate_verify)(curvet_bls_variant variant,
                                                 curvet_bls_scheme scheme,
                                                 const curvet_bls_bytes *list, size_t count) {
  const curvet_bls_suite suite = suite_of(variant, scheme, list[0]);
  return curvet_bls_fast_aggregate_verify_vartime(&suite, list + 3, count, list[2], list[1]);
}

/* The tag, the signature, `count` messages, `count` keys. */
curvet_status WASM_EXPORT(aggregate_verify)(curvet_bls_variant variant, curvet_bls_scheme scheme,
                                            const curvet_bls_bytes *list, size_t count) {
  const curvet_bls_suite suite = suite_of(variant, scheme, list[0]);
  return curvet_bls_aggregate_verify_vartime(&suite, list + 2 + count, list + 2, count, list[1]);
}

size_t WASM_EXPORT(batch_memory_size)(size_t count) {
  return count * sizeof(curvet_bls_batch_item) + curvet_bls_batch_scratch_size(count);
}

/* The tag, then `count` times a key, a message and a signature. */
curvet_status WASM_EXPORT(verify_batch)(curvet_bls_variant variant, curvet_bls_scheme scheme,
                                        const curvet_bls_bytes *list, size_t count,
                                        curvet_status *results, const uint8_t *seed, void *memory) {
  const curvet_bls_suite suite = suite_of(variant, scheme, list[0]);
  curvet_bls_batch_item *items = memory;
  for (size_t i = 0; i < count; i++) {
    items[i] = (curvet_bls_batch_item){NULL, list[3 * i + 1], list[3 * i + 2], list[3 * i + 3]};
  }
  return curvet_bls_verify_batch_vartime(results, &suite, items, count, seed, items + count,
                                         curvet_bls_batch_scratch_size(count));
}

/* The exception, as a proof has a fixed tag: the key, the proof. */
curvet_status WASM_EXPORT(verify_possession)(curvet_bls_variant variant,
                                             const curvet_bls_bytes *list) {
  return curvet_bls_verify_possession_vartime(variant, list[0], list[1]);
}
