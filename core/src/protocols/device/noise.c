#include "curvet/noise.h"

#include "base/bytes.h"
#include "base/ct.h"
#include "curvet/chacha20poly1305.h"
#include "curvet/hmac.h"
#include "protocols/device/suite.h"

enum {
  HASH_SIZE = CURVET_NOISE_HASH_SIZE,
  TAG_SIZE = CURVET_CHACHA20POLY1305_TAG_SIZE,
  COUNTER_SIZE = 8,
  SAVED_VERSION = 1,
};

/* The last step that succeeded. These numbers are saved. */
typedef enum {
  FAILED = 0,
  STARTED = 1,
  WROTE_FIRST = 2,
  READ_FIRST = 3,
  WROTE_SECOND = 4,
  READ_SECOND = 5,
  OPEN = 6,
} step;

typedef struct {
  uint8_t key[KEY_SIZE];
  uint8_t counter[COUNTER_SIZE]; /* little-endian */
} cipher;

/* All bytes, so this is the saved form too. */
typedef struct {
  uint8_t version, suite_id, step;
  uint8_t hash[HASH_SIZE];
  cipher out; /* in the handshake, the only cipher */
  cipher in;  /* in the handshake, its key is the chaining key */
  /* What the next step needs: this side's ephemeral secret, the initiator's ephemeral point (after
   * READ_FIRST) or the result of `se` (after READ_SECOND). */
  uint8_t carried[KEY_SIZE];
} saved_state;

typedef struct CURVET_MAY_ALIAS {
  const curvet_suite *suite;
  const curvet_progress *progress;
  saved_state s;
} state;

_Static_assert(sizeof(saved_state) == CURVET_NOISE_SAVED_SIZE, "the saved form has no padding");
_Static_assert(sizeof(state) == sizeof(curvet_noise), "the public struct holds the state");

static void mix_hash(state *n, const uint8_t *data, size_t len) {
  curvet_sha256_state sha;
  curvet_sha256_init(&sha);
  curvet_sha256_update(&sha, n->s.hash, HASH_SIZE);
  curvet_sha256_update(&sha, data, len);
  curvet_sha256_final(n->s.hash, &sha);
}

/* HKDF of the chaining key and `input`. The first output replaces the chaining key. */
static void mix_key(state *n, const uint8_t *input, size_t len) {
  uint8_t prk[HASH_SIZE], keys[2 * KEY_SIZE];
  curvet_hmac_sha256(prk, n->s.in.key, KEY_SIZE, input, len);
  curvet_hkdf_sha256_expand(keys, sizeof keys, prk, NULL, 0);
  bytes_copy(n->s.in.key, keys, KEY_SIZE);
  bytes_copy(n->s.out.key, keys + KEY_SIZE, KEY_SIZE);
  bytes_fill(n->s.out.counter, 0, COUNTER_SIZE);
  curvet_wipe(prk, sizeof prk);
  curvet_wipe(keys, sizeof keys);
}

static curvet_status mix_dh(state *n, const uint8_t *secret, const uint8_t *peer,
                            const void *table) {
  uint8_t shared[KEY_SIZE];
  curvet_status status = n->suite->dh(shared, secret, peer, table, n->progress);
  mix_key(n, shared, sizeof shared);
  curvet_wipe(shared, sizeof shared);
  return status;
}

/* The token `e`: writes the point and carries the secret. */
static void write_ephemeral(uint8_t *out, state *n, const uint8_t *seed) {
  curvet_key_pair ephemeral;
  curvet_suite_keygen(&ephemeral, n->suite, seed, n->progress);
  bytes_copy(out, ephemeral.public_key, KEY_SIZE);
  bytes_copy(n->s.carried, ephemeral.secret_key, KEY_SIZE);
  mix_hash(n, out, KEY_SIZE);
  curvet_wipe(&ephemeral, sizeof ephemeral);
}

/* The counter cannot wrap: 2^64 messages would take centuries. */
static void take_nonce(uint8_t nonce[CURVET_CHACHA20POLY1305_NONCE_SIZE], cipher *c) {
  store_le32(nonce, 0);
  bytes_copy(nonce + 4, c->counter, COUNTER_SIZE);
  store_le64(c->counter, load_le64(c->counter) + 1);
}

static void cipher_seal(uint8_t *out, cipher *c, const uint8_t *ad, size_t ad_len,
                        const uint8_t *in, size_t len) {
  uint8_t nonce[CURVET_CHACHA20POLY1305_NONCE_SIZE];
  take_nonce(nonce, c);
  curvet_chacha20poly1305_seal(out, c->key, nonce, ad, ad_len, in, len);
  CURVET_DECLASSIFY(out, len + TAG_SIZE); /* It is made to be sent. */
}

static curvet_status cipher_open(uint8_t *out, cipher *c, const uint8_t *ad, size_t ad_len,
                                 const uint8_t *in, size_t len) {
  uint8_t nonce[CURVET_CHACHA20POLY1305_NONCE_SIZE];
  take_nonce(nonce, c);
  return curvet_chacha20poly1305_open(out, c->key, nonce, ad, ad_len, in, len);
}

static void encrypt_and_hash(uint8_t *out, state *n, const uint8_t *in, size_t len) {
  cipher_seal(out, &n->s.out, n->s.hash, HASH_SIZE, in, len);
  mix_hash(n, out, len + TAG_SIZE);
}

/* Hashes first, because `out` may be `in`. */
static curvet_status decrypt_and_hash(uint8_t *out, state *n, const uint8_t *in, size_t len) {
  uint8_t ad[HASH_SIZE];
  bytes_copy(ad, n->s.hash, HASH_SIZE);
  mix_hash(n, in, len);
  return cipher_open(out, &n->s.out, ad, HASH_SIZE, in, len);
}

/* The initiator sends under the first key, the responder under the second. */
static void split(state *n, bool initiator) {
  mix_key(n, NULL, 0);
  if (initiator) {
    bytes_copy(n->s.carried, n->s.in.key, KEY_SIZE);
    bytes_copy(n->s.in.key, n->s.out.key, KEY_SIZE);
    bytes_copy(n->s.out.key, n->s.carried, KEY_SIZE);
  }
  curvet_wipe(n->s.carried, KEY_SIZE);
}

/* A message shorter than its overhead wraps `payload_len`, and is refused with the long ones. */
static curvet_status begin_step(const state *n, step after, size_t payload_len, size_t overhead) {
  if (n->s.step != after) return CURVET_BAD_STATE;
  return payload_len <= CURVET_NOISE_MAX_MESSAGE_SIZE - overhead ? CURVET_OK : CURVET_BAD_ARGUMENT;
}

static curvet_status end_step(state *n, step done, curvet_status status) {
  n->s.step = (uint8_t)done;
  if (status != CURVET_OK) curvet_wipe(n, sizeof *n);
  return status;
}

void curvet_noise_init(curvet_noise *noise, const curvet_suite *suite, const uint8_t *prologue,
                       size_t prologue_len, const curvet_progress *progress) {
  state *n = (state *)noise;
  *n = (state){suite, progress, {.version = SAVED_VERSION, .suite_id = suite->id, .step = STARTED}};
  if (suite->noise_name_len <= HASH_SIZE) {
    bytes_copy(n->s.hash, suite->noise_name, suite->noise_name_len);
  } else {
    curvet_sha256(n->s.hash, (const uint8_t *)suite->noise_name, suite->noise_name_len);
  }
  bytes_copy(n->s.in.key, n->s.hash, HASH_SIZE);
  mix_hash(n, prologue, prologue_len);
}

curvet_status curvet_noise_write_first(uint8_t *message, curvet_noise *noise,
                                       const uint8_t responder_key[CURVET_SUITE_KEY_SIZE],
                                       const void *responder_table,
                                       const uint8_t seed[CURVET_SUITE_KEY_SIZE],
                                       const uint8_t *payload, size_t payload_len) {
  state *n = (state *)noise;
  curvet_status status = begin_step(n, STARTED, payload_len, CURVET_NOISE_FIRST_OVERHEAD);
  if (status != CURVET_OK) return end_step(n, FAILED, status);
  mix_hash(n, responder_key, KEY_SIZE);
  write_ephemeral(message, n, seed);
  status = mix_dh(n, n->s.carried, responder_key, responder_table);
  if (status == CURVET_OK) encrypt_and_hash(message + KEY_SIZE, n, payload, payload_len);
  return end_step(n, WROTE_FIRST, status);
}

curvet_status curvet_noise_read_first(uint8_t *payload, curvet_noise *noise,
                                      const curvet_key_pair *own, const uint8_t *message,
                                      size_t message_len) {
  state *n = (state *)noise;
  const size_t overhead = CURVET_NOISE_FIRST_OVERHEAD;
  curvet_status status = begin_step(n, STARTED, message_len - overhead, overhead);
  if (status != CURVET_OK) return end_step(n, FAILED, status);
  mix_hash(n, own->public_key, KEY_SIZE);
  mix_hash(n, message, KEY_SIZE);
  bytes_copy(n->s.carried, message, KEY_SIZE);
  status = mix_dh(n, own->secret_key, message, NULL);
  if (status != CURVET_OK) return end_step(n, FAILED, status);
  status = decrypt_and_hash(payload, n, message + KEY_SIZE, message_len - KEY_SIZE);
  return end_step(n, READ_FIRST, status);
}

curvet_status curvet_noise_write_second(uint8_t *message, curvet_noise *noise,
                                        const uint8_t seed[CURVET_SUITE_KEY_SIZE],
                                        const uint8_t *payload, size_t payload_len) {
  state *n = (state *)noise;
  curvet_status status = begin_step(n, READ_FIRST, payload_len, CURVET_NOISE_SECOND_OVERHEAD);
  if (status != CURVET_OK) return end_step(n, FAILED, status);
  uint8_t peer[KEY_SIZE];
  bytes_copy(peer, n->s.carried, KEY_SIZE);
  write_ephemeral(message, n, seed);
  status = mix_dh(n, n->s.carried, peer, NULL);
  if (status == CURVET_OK) encrypt_and_hash(message + KEY_SIZE, n, payload, payload_len);
  return end_step(n, WROTE_SECOND, status);
}

curvet_status curvet_noise_read_second(uint8_t *payload, curvet_noise *noise,
                                       const curvet_key_pair *own, const uint8_t *message,
                                       size_t message_len) {
  state *n = (state *)noise;
  const size_t overhead = CURVET_NOISE_SECOND_OVERHEAD;
  curvet_status status = begin_step(n, WROTE_FIRST, message_len - overhead, overhead);
  if (status != CURVET_OK) return end_step(n, FAILED, status);
  mix_hash(n, message, KEY_SIZE);
  uint8_t *ee = n->s.out.key; /* The old key is spent, and mix_key reads before it writes. */
  uint8_t *se = n->s.carried;
  bytes_copy(ee, n->s.carried, KEY_SIZE);
  status = n->suite->dh_twice(ee, se, ee, own->secret_key, message, n->progress);
  if (status != CURVET_OK) return end_step(n, FAILED, status);
  mix_key(n, ee, KEY_SIZE);
  status = decrypt_and_hash(payload, n, message + KEY_SIZE, message_len - KEY_SIZE);
  return end_step(n, READ_SECOND, status);
}

curvet_status curvet_noise_write_third(uint8_t *message, curvet_noise *noise,
                                       const curvet_key_pair *own, const uint8_t *payload,
                                       size_t payload_len) {
  state *n = (state *)noise;
  curvet_status status = begin_step(n, READ_SECOND, payload_len, CURVET_NOISE_THIRD_OVERHEAD);
  if (status != CURVET_OK) return end_step(n, FAILED, status);
  encrypt_and_hash(message, n, own->public_key, KEY_SIZE);
  mix_key(n, n->s.carried, KEY_SIZE);
  encrypt_and_hash(message + KEY_SIZE + TAG_SIZE, n, payload, payload_len);
  split(n, true);
  return end_step(n, OPEN, CURVET_OK);
}

curvet_status curvet_noise_read_third(uint8_t initiator_key[CURVET_SUITE_KEY_SIZE],
                                      uint8_t *payload, curvet_noise *noise, const uint8_t *message,
                                      size_t message_len) {
  state *n = (state *)noise;
  const size_t overhead = CURVET_NOISE_THIRD_OVERHEAD, key_part = KEY_SIZE + TAG_SIZE;
  curvet_status status = begin_step(n, WROTE_SECOND, message_len - overhead, overhead);
  if (status == CURVET_OK) status = decrypt_and_hash(initiator_key, n, message, key_part);
  if (status == CURVET_OK) {
    CURVET_DECLASSIFY(initiator_key, KEY_SIZE); /* The caller looks it up. */
    status = mix_dh(n, n->s.carried, initiator_key, NULL);
  }
  if (status == CURVET_OK) {
    status = decrypt_and_hash(payload, n, message + key_part, message_len - key_part);
  }
  if (status == CURVET_OK) {
    split(n, false);
  } else {
    bytes_fill(initiator_key, 0, KEY_SIZE);
  }
  return end_step(n, OPEN, status);
}

curvet_status curvet_noise_encrypt(uint8_t *message, curvet_noise *noise, const uint8_t *payload,
                                   size_t payload_len) {
  state *n = (state *)noise;
  curvet_status status = begin_step(n, OPEN, payload_len, TAG_SIZE);
  if (status == CURVET_OK) cipher_seal(message, &n->s.out, NULL, 0, payload, payload_len);
  return end_step(n, OPEN, status);
}

curvet_status curvet_noise_decrypt(uint8_t *payload, curvet_noise *noise, const uint8_t *message,
                                   size_t message_len) {
  state *n = (state *)noise;
  curvet_status status = begin_step(n, OPEN, message_len - TAG_SIZE, TAG_SIZE);
  if (status == CURVET_OK) status = cipher_open(payload, &n->s.in, NULL, 0, message, message_len);
  return end_step(n, OPEN, status);
}

curvet_status curvet_noise_handshake_hash(uint8_t out[CURVET_NOISE_HASH_SIZE],
                                          const curvet_noise *noise) {
  const state *n = (const state *)noise;
  if (n->s.step != OPEN) return CURVET_BAD_STATE;
  bytes_copy(out, n->s.hash, HASH_SIZE);
  return CURVET_OK;
}

void curvet_noise_save(uint8_t out[CURVET_NOISE_SAVED_SIZE], const curvet_noise *noise) {
  bytes_copy(out, &((const state *)noise)->s, CURVET_NOISE_SAVED_SIZE);
}

curvet_status curvet_noise_load(curvet_noise *noise, const curvet_suite *suite,
                                const uint8_t in[CURVET_NOISE_SAVED_SIZE]) {
  state *n = (state *)noise;
  n->suite = suite;
  n->progress = NULL;
  bytes_copy(&n->s, in, CURVET_NOISE_SAVED_SIZE);
  bool known = n->s.version == SAVED_VERSION && n->s.suite_id == suite->id && n->s.step <= OPEN;
  return end_step(n, (step)n->s.step, known ? CURVET_OK : CURVET_BAD_ARGUMENT);
}
