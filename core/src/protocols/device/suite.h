/* What Noise and CPace need from a group. Keys, points and shared secrets are all 32 bytes. */
#ifndef CURVET_PROTOCOLS_DEVICE_SUITE_H
#define CURVET_PROTOCOLS_DEVICE_SUITE_H

#include "curvet/cpace.h"
#include "curvet/suite.h"

enum { KEY_SIZE = CURVET_SUITE_KEY_SIZE, SUITE_MAX_DSI_SIZE = 16, SUITE_MAX_BLOCK_SIZE = 136 };

/* A failure depends on the peer's point alone, and is public. */
struct curvet_suite {
  uint8_t id;
  void (*keygen)(curvet_key_pair *pair, const uint8_t *seed, const curvet_progress *progress);
  curvet_status (*check_key)(const uint8_t *public_key);
  const curvet_suite_table *table_kind;

  const char *noise_name;
  uint8_t noise_name_len;
  /* `table` is NULL or belongs to `peer`. */
  curvet_status (*dh)(uint8_t *out, const uint8_t *secret, const uint8_t *peer, const void *table,
                      const curvet_progress *progress);
  /* Two secrets with one peer. An output may be its own secret. */
  curvet_status (*dh_twice)(uint8_t *out_a, uint8_t *out_b, const uint8_t *secret_a,
                            const uint8_t *secret_b, const uint8_t *peer,
                            const curvet_progress *progress);

  const char *cpace_dsi;
  uint8_t cpace_dsi_len;
  uint8_t cpace_block_size;
  /* H, with CURVET_CPACE_KEY_SIZE bytes of output. */
  void (*cpace_hash)(uint8_t *out, const uint8_t *in, size_t len);
  /* Makes a scalar of `random`, and multiplies the generator of `string` by it. */
  curvet_status (*cpace_share)(uint8_t *share, uint8_t *scalar, const uint8_t *random,
                               const uint8_t *string, size_t len, const curvet_progress *progress);
  /* The draft's scalar_mult_vfy. */
  curvet_status (*cpace_multiply)(uint8_t *out, const uint8_t *scalar, const uint8_t *peer,
                                  const curvet_progress *progress);
};

#endif
