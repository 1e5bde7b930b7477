#include "curvet/data_key.h"

#include "curvet/chacha20poly1305.h"
#include "curvet/hmac.h"

enum {
  FORMAT = 1,
  NONCE_AT = 1,
  SEALED_AT = NONCE_AT + CURVET_CHACHA20POLY1305_NONCE_SIZE,
  SEALED_SIZE = CURVET_DATA_KEY_SIZE + CURVET_CHACHA20POLY1305_TAG_SIZE,
};
_Static_assert(SEALED_AT + SEALED_SIZE == CURVET_DATA_KEY_WRAPPED_SIZE, "the layout must add up");

static void derive_key(uint8_t key[CURVET_CHACHA20POLY1305_KEY_SIZE], const uint8_t *export_key) {
  static const uint8_t label[] = "curvet data key";
  curvet_hkdf_sha512_expand(key, CURVET_CHACHA20POLY1305_KEY_SIZE, export_key, label,
                            sizeof label - 1);
}

void curvet_data_key_wrap(uint8_t wrapped[CURVET_DATA_KEY_WRAPPED_SIZE],
                          const uint8_t data_key[CURVET_DATA_KEY_SIZE],
                          const uint8_t export_key[CURVET_OPAQUE_EXPORT_KEY_SIZE],
                          const uint8_t random[CURVET_DATA_KEY_RANDOM_SIZE]) {
  uint8_t key[CURVET_CHACHA20POLY1305_KEY_SIZE];
  derive_key(key, export_key);
  wrapped[0] = FORMAT;
  for (size_t i = 0; i < CURVET_DATA_KEY_RANDOM_SIZE; i++) wrapped[NONCE_AT + i] = random[i];
  curvet_chacha20poly1305_seal(wrapped + SEALED_AT, key, random, wrapped, NONCE_AT, data_key,
                               CURVET_DATA_KEY_SIZE);
  curvet_wipe(key, sizeof key);
}

curvet_status curvet_data_key_unwrap(uint8_t data_key[CURVET_DATA_KEY_SIZE],
                                     const uint8_t wrapped[CURVET_DATA_KEY_WRAPPED_SIZE],
                                     const uint8_t export_key[CURVET_OPAQUE_EXPORT_KEY_SIZE]) {
  if (wrapped[0] != FORMAT) return CURVET_BAD_TAG;
  uint8_t key[CURVET_CHACHA20POLY1305_KEY_SIZE];
  derive_key(key, export_key);
  curvet_status status = curvet_chacha20poly1305_open(data_key, key, wrapped + NONCE_AT, wrapped,
                                                      NONCE_AT, wrapped + SEALED_AT, SEALED_SIZE);
  curvet_wipe(key, sizeof key);
  return status;
}
