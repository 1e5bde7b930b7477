/* Argon2 spends little of its time here, so this is written for size. */
#include "hash/blake2b.h"

#include "base/bytes.h"
#include "hash/sha2_constants.h"

static const uint8_t SCHEDULE[10][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
    {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
    {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
    {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
    {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
};

static void mix(uint64_t v[16], size_t step, uint64_t x, uint64_t y) {
  uint64_t *a = v + blake2b_word(step, 0), *b = v + blake2b_word(step, 1);
  uint64_t *c = v + blake2b_word(step, 2), *d = v + blake2b_word(step, 3);
  *a += *b + x, *d = rotate_right64(*d ^ *a, 32);
  *c += *d, *b = rotate_right64(*b ^ *c, 24);
  *a += *b + y, *d = rotate_right64(*d ^ *a, 16);
  *c += *d, *b = rotate_right64(*b ^ *c, 63);
}

static void compress(blake2b_state *state, bool last) {
  uint64_t v[16];
  bytes_copy(v, state->chain, sizeof state->chain);
  bytes_copy(v + 8, SHA512_IV, sizeof SHA512_IV);
  state->length += state->used;
  state->used = 0;
  v[12] ^= state->length;
  if (last) v[14] = ~v[14];
  for (int round = 0; round < 12; round++) {
    const uint8_t *order = SCHEDULE[round < 10 ? round : round - 10];
    for (size_t step = 0; step < 8; step++) {
      mix(v, step, state->block[order[2 * step]], state->block[order[2 * step + 1]]);
    }
  }
  for (int i = 0; i < 8; i++) state->chain[i] ^= v[i] ^ v[i + 8];
  curvet_wipe(v, sizeof v);
}

void curvet_blake2b_init(blake2b_state *state, size_t out_len) {
  bytes_copy(state->chain, SHA512_IV, sizeof state->chain);
  state->chain[0] ^= 0x01010000 | out_len; /* fan-out and depth 1, no key */
  state->length = 0;
  state->used = 0;
  state->out_len = out_len;
}

void curvet_blake2b_update(blake2b_state *state, const void *in, size_t len) {
  for (size_t i = 0; i < len; i++) {
    if (state->used == sizeof state->block) compress(state, false);
    ((uint8_t *)state->block)[state->used++] = ((const uint8_t *)in)[i];
  }
}

void curvet_blake2b_final(uint8_t *out, blake2b_state *state) {
  bytes_fill((uint8_t *)state->block + state->used, 0, sizeof state->block - state->used);
  compress(state, true);
  bytes_copy(out, state->chain, state->out_len);
  curvet_wipe(state, sizeof *state);
}
