/* What a file in exports/ needs. Its functions take bytes and give bytes; the TypeScript side has
 * checked every fixed size, aligns each buffer for any type, and wipes the buffers and the stack
 * after each call. */
#ifndef CURVET_WASM_EXPORT_H
#define CURVET_WASM_EXPORT_H

#include "curvet/base.h"

#define WASM_EXPORT(name) __attribute__((export_name(#name))) name

/* Exports curvet_NAME, a hash to a curve that writes the point as bytes. */
#define WASM_EXPORT_HASH(name)                                                                \
  curvet_status WASM_EXPORT(name)(uint8_t *point, const uint8_t *message, size_t message_len, \
                                  const uint8_t *dst, size_t dst_len) {                       \
    return curvet_##name(point, message, message_len, dst, dst_len);                          \
  }

#endif
