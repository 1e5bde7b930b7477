/* Argon2's compression function G (RFC 9106, section 3.5). */
#ifndef CURVET_HASH_ARGON2_BLOCK_H
#define CURVET_HASH_ARGON2_BLOCK_H

#include "base/arch.h"

enum { ARGON2_BLOCK_WORDS = 128, ARGON2_ALIGNMENT = 64 };

typedef struct CURVET_MAY_ALIAS {
  _Alignas(ARGON2_ALIGNMENT) uint64_t word[ARGON2_BLOCK_WORDS];
} argon2_block;

/* out = G(x, y), or out ^= G(x, y) if `keep`. `scratch` is left holding secrets. Neither it nor
 * `out` may be another of the blocks. */
typedef void argon2_compress(argon2_block *out, const argon2_block *x, const argon2_block *y,
                             bool keep, argon2_block *scratch);

argon2_compress curvet_argon2_compress_portable, curvet_argon2_compress_avx2,
    curvet_argon2_compress_wasm;

#endif
