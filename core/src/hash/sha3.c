/* The sponge. `position` counts the bytes of the current block that are used up, and `suffix`
 * becomes 0 when the input ends. */
#include "curvet/sha3.h"

#include "base/ct.h"
#include "hash/keccak.h"

static void start(curvet_shake_state *state, uint8_t rate, uint8_t suffix) {
  bytes_fill(state->lanes, 0, sizeof state->lanes);
  state->rate = rate;
  state->position = 0;
  state->suffix = suffix;
}

void curvet_shake128_init(curvet_shake_state *state) { start(state, SHAKE128_RATE, SHAKE_SUFFIX); }
void curvet_shake256_init(curvet_shake_state *state) { start(state, SHAKE256_RATE, SHAKE_SUFFIX); }

/* How many of `len` bytes to take next: whole lanes within the block, or else part of one lane. */
static size_t next_step(size_t position, size_t rate, size_t len) {
  size_t room = position % 8 != 0 ? 8 - position % 8 : rate - position;
  size_t step = len < room ? len : room;
  return step < 8 ? step : step - step % 8;
}

/* The `len` bytes lie within one lane. */
static void xor_bytes(uint64_t lanes[25], size_t position, const uint8_t *in, size_t len) {
  uint64_t lane = 0;
  for (size_t i = 0; i < len; i++) ((uint8_t *)&lane)[position % 8 + i] = in[i];
  keccak_xor_lanes(lanes, position / 8, (const uint8_t *)&lane, 1);
}

void curvet_shake_absorb(curvet_shake_state *state, const uint8_t *in, size_t len) {
  CURVET_ASSERT(state->suffix != 0);
  size_t position = state->position;
  while (len != 0) {
    size_t step = next_step(position, state->rate, len);
    if (step < 8) {
      xor_bytes(state->lanes, position, in, step);
    } else {
      keccak_xor_lanes(state->lanes, position / 8, in, step / 8);
    }
    in += step, len -= step, position += step;
    if (position == state->rate) {
      curvet_keccak_permute(state->lanes);
      position = 0;
    }
  }
  state->position = (uint8_t)position;
}

void curvet_shake_squeeze(uint8_t *out, size_t len, curvet_shake_state *state) {
  size_t position = state->position;
  if (state->suffix != 0) {
    const uint8_t last = 0x80;
    xor_bytes(state->lanes, position, &state->suffix, 1);
    xor_bytes(state->lanes, state->rate - 1u, &last, 1);
    state->suffix = 0;
    position = state->rate;
  }
  while (len != 0) {
    if (position == state->rate) {
      curvet_keccak_permute(state->lanes);
      position = 0;
    }
    size_t step = next_step(position, state->rate, len);
    if (step < 8) {
      uint8_t lane[8];
      keccak_read_lanes(state->lanes, position / 8, lane, 1);
      bytes_copy(out, lane + position % 8, step);
      curvet_wipe(lane, sizeof lane);
    } else {
      keccak_read_lanes(state->lanes, position / 8, out, step / 8);
    }
    out += step, len -= step, position += step;
  }
  state->position = (uint8_t)position;
}

void curvet_sha3_256_init(curvet_sha3_256_state *state) {
  start(&state->sponge, SHAKE256_RATE, SHA3_SUFFIX);
}

void curvet_sha3_256_update(curvet_sha3_256_state *state, const uint8_t *in, size_t len) {
  curvet_shake_absorb(&state->sponge, in, len);
}

void curvet_sha3_256_final(uint8_t out[CURVET_SHA3_256_SIZE], curvet_sha3_256_state *state) {
  curvet_shake_squeeze(out, CURVET_SHA3_256_SIZE, &state->sponge);
  curvet_wipe(state, sizeof *state);
}

static void digest(uint8_t *out, size_t out_len, const uint8_t *in, size_t len, uint8_t rate,
                   uint8_t suffix) {
  curvet_shake_state state;
  start(&state, rate, suffix);
  curvet_shake_absorb(&state, in, len);
  curvet_shake_squeeze(out, out_len, &state);
  curvet_wipe(&state, sizeof state);
}

void curvet_sha3_256(uint8_t out[CURVET_SHA3_256_SIZE], const uint8_t *in, size_t len) {
  digest(out, CURVET_SHA3_256_SIZE, in, len, SHAKE256_RATE, SHA3_SUFFIX);
}

void curvet_shake128(uint8_t *out, size_t out_len, const uint8_t *in, size_t len) {
  digest(out, out_len, in, len, SHAKE128_RATE, SHAKE_SUFFIX);
}

void curvet_shake256(uint8_t *out, size_t out_len, const uint8_t *in, size_t len) {
  digest(out, out_len, in, len, SHAKE256_RATE, SHAKE_SUFFIX);
}
