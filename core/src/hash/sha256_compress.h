/* Tuned forms of SHA-256's compression function, over `count` blocks; `count` is at least 1. */
#ifndef CURVET_HASH_SHA256_COMPRESS_H
#define CURVET_HASH_SHA256_COMPRESS_H

#include "curvet/base.h"

void curvet_sha256_compress_armv6m(uint32_t chain[8], const uint8_t *blocks, size_t count,
                                   const uint32_t constants[64]);

/* Needs CURVET_CPU_SHA. */
void curvet_sha256_compress_ni(uint32_t chain[8], const uint8_t *blocks, size_t count);

#endif
