#include <wasm_simd128.h>

#include "hash/argon2_block.h"
#include "hash/unroll.h"

typedef uint64_t vector __attribute__((vector_size(16), may_alias));
#define VECTOR_INLINE CURVET_INLINE

VECTOR_INLINE v128_t low_halves(const vector x[2]) {
  return wasm_i32x4_shuffle((v128_t)x[0], (v128_t)x[1], 0, 2, 4, 6);
}

VECTOR_INLINE void multiply_add(vector x[2], const vector y[2]) {
  v128_t low_x = low_halves(x), low_y = low_halves(y);
  vector first = (vector)wasm_u64x2_extmul_low_u32x4(low_x, low_y);
  vector second = (vector)wasm_u64x2_extmul_high_u32x4(low_x, low_y);
  x[0] = (x[0] + y[0]) + (first + first);
  x[1] = (x[1] + y[1]) + (second + second);
}

VECTOR_INLINE vector rotate32(vector x) {
  return (vector)wasm_i32x4_shuffle((v128_t)x, (v128_t)x, 1, 0, 3, 2);
}

VECTOR_INLINE vector rotate24(vector x) { return x >> 24 | x << 40; }
VECTOR_INLINE vector rotate16(vector x) { return x >> 16 | x << 48; }

VECTOR_INLINE vector straddle(vector x, vector y) { return __builtin_shufflevector(x, y, 1, 2); }

VECTOR_INLINE void gather_rows(const vector v[8]) { (void)v; }

VECTOR_INLINE void scatter_rows(vector row[8], const vector v[8]) {
  UNROLL
  for (size_t i = 0; i < 8; i++) row[i] = v[i];
}

#include "hash/argon2_vector.inc"

void curvet_argon2_compress_wasm(argon2_block *out, const argon2_block *x, const argon2_block *y,
                                 bool keep, argon2_block *scratch) {
  compress_vectors((vector *)out, (const vector *)x, (const vector *)y, keep, (vector *)scratch);
}
