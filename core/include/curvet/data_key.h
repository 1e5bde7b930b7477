/* A user's data key, which outlives the password. It starts as the first export key of OPAQUE. When
 * the password is registered anew, the client wraps it under the new export key for the server to
 * keep.
 *
 * A wrapped key is the format byte 1, a nonce, and the ChaCha20-Poly1305 of the data key with that
 * byte as associated data. Its key is HKDF-Expand-SHA-512(export key, "curvet data key", 32). */
#ifndef CURVET_DATA_KEY_H
#define CURVET_DATA_KEY_H

#include "curvet/opaque.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CURVET_DATA_KEY_SIZE 64
#define CURVET_DATA_KEY_WRAPPED_SIZE 93
#define CURVET_DATA_KEY_RANDOM_SIZE 12 /* nonce */

/* Constant time in both keys. `wrapped` may not overlap an input. */
void curvet_data_key_wrap(uint8_t wrapped[CURVET_DATA_KEY_WRAPPED_SIZE],
                          const uint8_t data_key[CURVET_DATA_KEY_SIZE],
                          const uint8_t export_key[CURVET_OPAQUE_EXPORT_KEY_SIZE],
                          const uint8_t random[CURVET_DATA_KEY_RANDOM_SIZE]);

/* Returns CURVET_BAD_TAG, and writes nothing, if `wrapped` was altered, has another format or is
 * under another export key. Timing reveals only that result. */
CURVET_MUST_USE curvet_status curvet_data_key_unwrap(
    uint8_t data_key[CURVET_DATA_KEY_SIZE], const uint8_t wrapped[CURVET_DATA_KEY_WRAPPED_SIZE],
    const uint8_t export_key[CURVET_OPAQUE_EXPORT_KEY_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
