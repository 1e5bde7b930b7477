/* Copies, and integers at any alignment. */
#ifndef CURVET_BASE_BYTES_H
#define CURVET_BASE_BYTES_H

#include "base/arch.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the core is for little-endian processors"
#endif

/* Unlike memcpy and memset, these take NULL when `len` is 0. */
CURVET_INLINE void bytes_copy(void *to, const void *from, size_t len) {
  if (len != 0) __builtin_memcpy(to, from, len);
}

CURVET_INLINE void bytes_fill(void *to, uint8_t value, size_t len) {
  if (len != 0) __builtin_memset(to, value, len);
}

static inline uint32_t load_le32(const uint8_t *p) {
  return p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

static inline uint32_t load_be32(const uint8_t *p) {
  return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
}

static inline uint64_t load_le64(const uint8_t *p) {
  return load_le32(p) | (uint64_t)load_le32(p + 4) << 32;
}

static inline uint64_t load_be64(const uint8_t *p) {
  return (uint64_t)load_be32(p) << 32 | load_be32(p + 4);
}

static inline void store_le32(uint8_t *p, uint32_t x) {
  p[0] = (uint8_t)x, p[1] = (uint8_t)(x >> 8), p[2] = (uint8_t)(x >> 16), p[3] = (uint8_t)(x >> 24);
}

static inline void store_be32(uint8_t *p, uint32_t x) {
  p[0] = (uint8_t)(x >> 24), p[1] = (uint8_t)(x >> 16), p[2] = (uint8_t)(x >> 8), p[3] = (uint8_t)x;
}

static inline void store_le64(uint8_t *p, uint64_t x) {
  store_le32(p, (uint32_t)x);
  store_le32(p + 4, (uint32_t)(x >> 32));
}

static inline void store_be64(uint8_t *p, uint64_t x) {
  store_be32(p, (uint32_t)(x >> 32));
  store_be32(p + 4, (uint32_t)x);
}

#endif
