#include "curvet/hmac.h"

#include "base/bytes.h"
#include "hash/hash.h"

/* The states live with the callers, so that HMAC-SHA-256 takes no stack for SHA-512. */
typedef struct {
  const hash_function *hash;
  void *inner, *outer;
} hmac;

static void hmac_init(const hmac *mac, const uint8_t *key, size_t key_len) {
  const hash_function *hash = mac->hash;
  uint8_t pad[HASH_MAX_BLOCK_SIZE] = {0};
  if (key_len > hash->block_size) {
    hash->init(mac->inner);
    hash->update(mac->inner, key, key_len);
    hash->final(pad, mac->inner);
  } else {
    bytes_copy(pad, key, key_len);
  }
  for (size_t i = 0; i < sizeof pad; i++) pad[i] ^= 0x36;
  hash->init(mac->inner);
  hash->update(mac->inner, pad, hash->block_size);
  for (size_t i = 0; i < sizeof pad; i++) pad[i] ^= 0x36 ^ 0x5C;
  hash->init(mac->outer);
  hash->update(mac->outer, pad, hash->block_size);
  curvet_wipe(pad, sizeof pad);
}

static void hmac_final(uint8_t *out, const hmac *mac) {
  mac->hash->final(out, mac->inner);
  mac->hash->update(mac->outer, out, mac->hash->size);
  mac->hash->final(out, mac->outer);
}

static curvet_status hkdf_expand(uint8_t *out, size_t out_len, const hmac *mac, const uint8_t *prk,
                                 const uint8_t *info, size_t info_len) {
  const hash_function *hash = mac->hash;
  if (out_len > 255 * hash->size) return CURVET_BAD_ARGUMENT;
  uint8_t block[HASH_MAX_SIZE], counter = 0;
  for (size_t done = 0; done < out_len; done += hash->size) {
    hmac_init(mac, prk, hash->size);
    if (counter++ != 0) hash->update(mac->inner, block, hash->size);
    hash->update(mac->inner, info, info_len);
    hash->update(mac->inner, &counter, 1);
    hmac_final(block, mac);
    bytes_copy(out + done, block, out_len - done < hash->size ? out_len - done : hash->size);
  }
  curvet_wipe(block, sizeof block);
  return CURVET_OK;
}

static hmac over_sha256(curvet_hmac_sha256_state *state) {
  return (hmac){&curvet_hash_sha256, &state->inner, &state->outer};
}

void curvet_hmac_sha256_init(curvet_hmac_sha256_state *state, const uint8_t *key, size_t key_len) {
  hmac mac = over_sha256(state);
  hmac_init(&mac, key, key_len);
}

void curvet_hmac_sha256_update(curvet_hmac_sha256_state *state, const uint8_t *in, size_t len) {
  curvet_sha256_update(&state->inner, in, len);
}

void curvet_hmac_sha256_final(uint8_t out[CURVET_SHA256_SIZE], curvet_hmac_sha256_state *state) {
  hmac mac = over_sha256(state);
  hmac_final(out, &mac);
}

void curvet_hmac_sha256(uint8_t out[CURVET_SHA256_SIZE], const uint8_t *key, size_t key_len,
                        const uint8_t *in, size_t len) {
  curvet_hmac_sha256_state state;
  curvet_hmac_sha256_init(&state, key, key_len);
  curvet_hmac_sha256_update(&state, in, len);
  curvet_hmac_sha256_final(out, &state);
}

curvet_status curvet_hkdf_sha256_expand(uint8_t *out, size_t out_len,
                                        const uint8_t prk[CURVET_SHA256_SIZE], const uint8_t *info,
                                        size_t info_len) {
  curvet_hmac_sha256_state state;
  hmac mac = over_sha256(&state);
  return hkdf_expand(out, out_len, &mac, prk, info, info_len);
}

static hmac over_sha512(curvet_hmac_sha512_state *state) {
  return (hmac){&curvet_hash_sha512, &state->inner, &state->outer};
}

void curvet_hmac_sha512_init(curvet_hmac_sha512_state *state, const uint8_t *key, size_t key_len) {
  hmac mac = over_sha512(state);
  hmac_init(&mac, key, key_len);
}

void curvet_hmac_sha512_update(curvet_hmac_sha512_state *state, const uint8_t *in, size_t len) {
  curvet_sha512_update(&state->inner, in, len);
}

void curvet_hmac_sha512_final(uint8_t out[CURVET_SHA512_SIZE], curvet_hmac_sha512_state *state) {
  hmac mac = over_sha512(state);
  hmac_final(out, &mac);
}

void curvet_hmac_sha512(uint8_t out[CURVET_SHA512_SIZE], const uint8_t *key, size_t key_len,
                        const uint8_t *in, size_t len) {
  curvet_hmac_sha512_state state;
  curvet_hmac_sha512_init(&state, key, key_len);
  curvet_hmac_sha512_update(&state, in, len);
  curvet_hmac_sha512_final(out, &state);
}

curvet_status curvet_hkdf_sha512_expand(uint8_t *out, size_t out_len,
                                        const uint8_t prk[CURVET_SHA512_SIZE], const uint8_t *info,
                                        size_t info_len) {
  curvet_hmac_sha512_state state;
  hmac mac = over_sha512(&state);
  return hkdf_expand(out, out_len, &mac, prk, info, info_len);
}
