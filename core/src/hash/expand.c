#include "hash/expand.h"

#include "base/bytes.h"
#include "curvet/sha3.h"

enum { MAX_DST_SIZE = 255, MAX_SECURITY_BITS = 256 };

static const uint8_t OVERSIZE[] = "H2C-OVERSIZE-DST-";

/* Ends a hash with counter || dst || len(dst). */
static void xmd_finish(uint8_t *out, const hash_function *hash, hash_state *state, uint8_t counter,
                       const uint8_t *dst, uint8_t dst_len) {
  hash->update(state, &counter, 1);
  hash->update(state, dst, dst_len);
  hash->update(state, &dst_len, 1);
  hash->final(out, state);
}

curvet_status curvet_expand_message_xmd(uint8_t *out, size_t out_len, const hash_function *hash,
                                        const message_part *parts, size_t count, const uint8_t *dst,
                                        size_t dst_len) {
  if (dst_len == 0 || out_len > 255 * hash->size) return CURVET_BAD_ARGUMENT;
  hash_state state;
  uint8_t short_dst[HASH_MAX_SIZE];
  if (dst_len > MAX_DST_SIZE) {
    hash->init(&state);
    hash->update(&state, OVERSIZE, sizeof OVERSIZE - 1);
    hash->update(&state, dst, dst_len);
    hash->final(short_dst, &state);
    dst = short_dst;
    dst_len = hash->size;
  }

  uint8_t first[HASH_MAX_SIZE], block[HASH_MAX_BLOCK_SIZE] = {0}, counter = 0;
  const uint8_t length[2] = {(uint8_t)(out_len >> 8), (uint8_t)out_len};
  hash->init(&state);
  hash->update(&state, block, hash->block_size);
  for (size_t i = 0; i < count; i++) hash->update(&state, parts[i].bytes, parts[i].len);
  hash->update(&state, length, sizeof length);
  xmd_finish(first, hash, &state, counter, dst, (uint8_t)dst_len);

  for (size_t done = 0; done < out_len; done += hash->size) {
    for (size_t i = 0; i < hash->size; i++) block[i] ^= first[i];
    hash->init(&state);
    hash->update(&state, block, hash->size);
    xmd_finish(block, hash, &state, ++counter, dst, (uint8_t)dst_len);
    bytes_copy(out + done, block, out_len - done < hash->size ? out_len - done : hash->size);
  }
  curvet_wipe(first, sizeof first);
  curvet_wipe(block, HASH_MAX_SIZE);
  return CURVET_OK;
}

static void xof_init(curvet_shake_state *state, xof_function xof) {
  (xof == XOF_SHAKE128 ? curvet_shake128_init : curvet_shake256_init)(state);
}

curvet_status curvet_expand_message_xof(uint8_t *out, size_t out_len, xof_function xof,
                                        unsigned security_bits, const message_part *parts,
                                        size_t count, const uint8_t *dst, size_t dst_len) {
  if (dst_len == 0 || out_len > 0xFFFF || security_bits > MAX_SECURITY_BITS) {
    return CURVET_BAD_ARGUMENT;
  }
  curvet_shake_state state;
  uint8_t short_dst[2 * MAX_SECURITY_BITS / 8];
  if (dst_len > MAX_DST_SIZE) {
    xof_init(&state, xof);
    curvet_shake_absorb(&state, OVERSIZE, sizeof OVERSIZE - 1);
    curvet_shake_absorb(&state, dst, dst_len);
    dst = short_dst;
    dst_len = (2 * security_bits + 7) / 8;
    curvet_shake_squeeze(short_dst, dst_len, &state);
  }

  const uint8_t lengths[3] = {(uint8_t)(out_len >> 8), (uint8_t)out_len, (uint8_t)dst_len};
  xof_init(&state, xof);
  for (size_t i = 0; i < count; i++) curvet_shake_absorb(&state, parts[i].bytes, parts[i].len);
  curvet_shake_absorb(&state, lengths, 2);
  curvet_shake_absorb(&state, dst, dst_len);
  curvet_shake_absorb(&state, lengths + 2, 1);
  curvet_shake_squeeze(out, out_len, &state);
  curvet_wipe(&state, sizeof state);
  return CURVET_OK;
}
