/* Argon2id, version 0x13 (RFC 9106), on one thread. */
#ifndef CURVET_ARGON2_H
#define CURVET_ARGON2_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint32_t memory_kib; /* at least 8 for each lane */
  uint32_t passes;     /* at least 1 */
  uint32_t lanes;      /* 1 to 2^24 - 1 */
} curvet_argon2id_costs;

/* The bytes of working memory that `costs` need: a little over `memory_kib` KiB. Returns 0 if the
 * costs are out of range or the size does not fit a size_t. */
size_t curvet_argon2id_memory_size(const curvet_argon2id_costs *costs);

/* Stretches `password` into `out_len` bytes, and wipes `memory` afterwards.
 *
 * Returns CURVET_BAD_ARGUMENT, and writes nothing, if the costs are out of range, `memory_len` is
 * too small, `out_len` is below 4, `salt_len` is below 8 or a length is 2^32 or more.
 * By Argon2id's design, the addresses read after the first half of the first pass depend on the
 * password. No branch does. `out` may overlap `password` and `salt`. */
CURVET_MUST_USE curvet_status curvet_argon2id(uint8_t *out, size_t out_len, const uint8_t *password,
                                              size_t password_len, const uint8_t *salt,
                                              size_t salt_len, const curvet_argon2id_costs *costs,
                                              void *memory, size_t memory_len);

#ifdef __cplusplus
}
#endif
#endif
