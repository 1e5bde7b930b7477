/* A SHA-2 function as a value, for constructions that are written once over any hash. Only the
 * hashes that a program names are linked. */
#ifndef CURVET_HASH_HASH_H
#define CURVET_HASH_HASH_H

#include "curvet/sha2.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { HASH_MAX_SIZE = 64, HASH_MAX_BLOCK_SIZE = 128 };

typedef union {
  curvet_sha256_state sha256;
  curvet_sha384_state sha384;
  curvet_sha512_state sha512;
} hash_state;

/* `state` is a hash_state, or the function's own type of state. `final` wipes it. */
typedef struct {
  size_t size, block_size;
  void (*init)(void *state);
  void (*update)(void *state, const uint8_t *in, size_t len);
  void (*final)(uint8_t *out, void *state);
} hash_function;

extern const hash_function curvet_hash_sha256, curvet_hash_sha384, curvet_hash_sha512;

#ifdef __cplusplus
}
#endif
#endif
