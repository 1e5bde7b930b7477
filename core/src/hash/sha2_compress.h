/* Tuned forms of SHA-2's compression functions, over `count` blocks; `count` is at least 1. */
#ifndef CURVET_HASH_SHA2_COMPRESS_H
#define CURVET_HASH_SHA2_COMPRESS_H

#include "curvet/base.h"

void curvet_sha256_compress_armv6m(uint32_t chain[8], const uint8_t *blocks, size_t count,
                                   const uint32_t constants[64]);

/* Needs CURVET_CPU_SHA. */
void curvet_sha256_compress_ni(uint32_t chain[8], const uint8_t *blocks, size_t count);

/* Needs CURVET_CPU_AVX2. */
void curvet_sha512_compress_avx2(uint64_t chain[8], const uint8_t *blocks, size_t count);

#endif
