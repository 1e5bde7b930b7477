/* The XK handshake of Trevor Perrin's "The Noise Protocol Framework", with ChaCha20-Poly1305 and
 * SHA-256, and the channel that it opens.
 *
 *     initiator, who knows the responder's key       responder
 *     curvet_noise_write_first    -- e, es -->       curvet_noise_read_first
 *     curvet_noise_read_second    <-- e, ee --       curvet_noise_write_second
 *     curvet_noise_write_third    -- s, se -->       curvet_noise_read_third
 *     curvet_noise_encrypt        <--------->        curvet_noise_decrypt
 *
 * A message is longer than its payload by the matching _OVERHEAD. A payload may already lie where
 * its ciphertext goes, which is just before the message's last 16 bytes, and may be read there.
 *
 * Failures: CURVET_BAD_ARGUMENT for a message that is too short or too long, CURVET_BAD_POINT,
 * CURVET_BAD_TAG, or CURVET_BAD_STATE for a step out of order. Any of them wipes the state, so that
 * every later step fails too. Timing reveals whether a step failed. */
#ifndef CURVET_NOISE_H
#define CURVET_NOISE_H

#include "curvet/suite.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  CURVET_NOISE_FIRST_OVERHEAD = 48,
  CURVET_NOISE_SECOND_OVERHEAD = 48,
  CURVET_NOISE_THIRD_OVERHEAD = 64,
  CURVET_NOISE_CHANNEL_OVERHEAD = 16,
  CURVET_NOISE_MAX_MESSAGE_SIZE = 65535,
  CURVET_NOISE_HASH_SIZE = 32,
  CURVET_NOISE_SAVED_SIZE = 147,
};

typedef struct {
  const void *pointers[2];
  uint8_t opaque[CURVET_NOISE_SAVED_SIZE];
} curvet_noise;

/* Starts either role. `progress` may be NULL, and must otherwise outlive the handshake. */
void curvet_noise_init(curvet_noise *noise, const curvet_suite *suite, const uint8_t *prologue,
                       size_t prologue_len, const curvet_progress *progress);

/* `seed` is fresh and secret. `responder_table` is NULL, or the suite's table of
 * `responder_key`, aligned to 4 bytes. */
CURVET_MUST_USE curvet_status curvet_noise_write_first(
    uint8_t *message, curvet_noise *noise, const uint8_t responder_key[CURVET_SUITE_KEY_SIZE],
    const void *responder_table, const uint8_t seed[CURVET_SUITE_KEY_SIZE], const uint8_t *payload,
    size_t payload_len);

/* Anyone can write or replay a first message: act on nothing before the third. */
CURVET_MUST_USE curvet_status curvet_noise_read_first(uint8_t *payload, curvet_noise *noise,
                                                      const curvet_key_pair *own,
                                                      const uint8_t *message, size_t message_len);

/* `seed` is fresh and secret. */
CURVET_MUST_USE curvet_status curvet_noise_write_second(uint8_t *message, curvet_noise *noise,
                                                        const uint8_t seed[CURVET_SUITE_KEY_SIZE],
                                                        const uint8_t *payload, size_t payload_len);

/* Takes the initiator's key already, because `ee` and `se` multiply the same point. */
CURVET_MUST_USE curvet_status curvet_noise_read_second(uint8_t *payload, curvet_noise *noise,
                                                       const curvet_key_pair *own,
                                                       const uint8_t *message, size_t message_len);

/* `own` is the pair that curvet_noise_read_second was given. */
CURVET_MUST_USE curvet_status curvet_noise_write_third(uint8_t *message, curvet_noise *noise,
                                                       const curvet_key_pair *own,
                                                       const uint8_t *payload, size_t payload_len);

/* On success the initiator holds the secret of `initiator_key`. On failure that output is zeros. */
CURVET_MUST_USE curvet_status curvet_noise_read_third(uint8_t initiator_key[CURVET_SUITE_KEY_SIZE],
                                                      uint8_t *payload, curvet_noise *noise,
                                                      const uint8_t *message, size_t message_len);

/* Messages must be decrypted in the order in which they were encrypted. */
CURVET_MUST_USE curvet_status curvet_noise_encrypt(uint8_t *message, curvet_noise *noise,
                                                   const uint8_t *payload, size_t payload_len);
CURVET_MUST_USE curvet_status curvet_noise_decrypt(uint8_t *payload, curvet_noise *noise,
                                                   const uint8_t *message, size_t message_len);

/* A value that both ends share, unique to this channel. Returns CURVET_BAD_STATE, and leaves the
 * state alone, unless the channel is open. */
CURVET_MUST_USE curvet_status curvet_noise_handshake_hash(uint8_t out[CURVET_NOISE_HASH_SIZE],
                                                          const curvet_noise *noise);

/* The state as bytes that later versions will also load. They are secret. Load them at most once,
 * and do not go on with the original: two copies would repeat nonces. */
void curvet_noise_save(uint8_t out[CURVET_NOISE_SAVED_SIZE], const curvet_noise *noise);

/* Returns CURVET_BAD_ARGUMENT for bytes of another suite or an unknown version. */
CURVET_MUST_USE curvet_status curvet_noise_load(curvet_noise *noise, const curvet_suite *suite,
                                                const uint8_t in[CURVET_NOISE_SAVED_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
