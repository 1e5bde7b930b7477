#include <immintrin.h>

#include "hash/argon2_block.h"
#include "hash/unroll.h"

typedef uint64_t vector __attribute__((vector_size(32), may_alias));
#define VECTOR_INLINE CURVET_TARGET_AVX2 CURVET_INLINE

VECTOR_INLINE void multiply_add(vector x[2], const vector y[2]) {
  UNROLL
  for (int i = 0; i < 2; i++) {
    vector product = (vector)_mm256_mul_epu32((__m256i)x[i], (__m256i)y[i]);
    x[i] = (x[i] + y[i]) + (product + product);
  }
}

/* `order` is the numbers 0 to 7, a byte each, rotated as the words should be. */
VECTOR_INLINE vector rotate_bytes(vector x, uint64_t order) {
  const uint64_t high = order + 0x0808080808080808;
  return (vector)_mm256_shuffle_epi8((__m256i)x, (__m256i)(vector){order, high, order, high});
}

VECTOR_INLINE vector rotate32(vector x) { return (vector)_mm256_shuffle_epi32((__m256i)x, 0xB1); }
VECTOR_INLINE vector rotate24(vector x) { return rotate_bytes(x, 0x0201000706050403); }
VECTOR_INLINE vector rotate16(vector x) { return rotate_bytes(x, 0x0100070605040302); }

VECTOR_INLINE vector straddle(vector x, vector y) {
  return __builtin_shufflevector(x, y, 1, 4, 3, 6);
}

VECTOR_INLINE vector low_halves(vector x, vector y) {
  return __builtin_shufflevector(x, y, 0, 1, 4, 5);
}
VECTOR_INLINE vector high_halves(vector x, vector y) {
  return __builtin_shufflevector(x, y, 2, 3, 6, 7);
}

VECTOR_INLINE void gather_rows(vector v[8]) {
  const vector rows[8] = {v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]};
  UNROLL
  for (size_t i = 0; i < 4; i++) {
    v[2 * i] = low_halves(rows[i], rows[4 + i]);
    v[2 * i + 1] = high_halves(rows[i], rows[4 + i]);
  }
}

VECTOR_INLINE void scatter_rows(vector rows[8], const vector v[8]) {
  UNROLL
  for (size_t i = 0; i < 4; i++) {
    rows[i] = low_halves(v[2 * i], v[2 * i + 1]);
    rows[4 + i] = high_halves(v[2 * i], v[2 * i + 1]);
  }
}

#include "hash/argon2_vector.inc"

CURVET_TARGET_AVX2 void curvet_argon2_compress_avx2(argon2_block *out, const argon2_block *x,
                                                    const argon2_block *y, bool keep,
                                                    argon2_block *scratch) {
  compress_vectors((vector *)out, (const vector *)x, (const vector *)y, keep, (vector *)scratch);
}
