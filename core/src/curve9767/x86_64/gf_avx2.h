/* GF(p) in sixteen 16-bit lanes, each with the results of gf.h. This folder is built with -mavx2.
 */
#ifndef CURVET_CURVE9767_X86_64_GF_AVX2_H
#define CURVET_CURVE9767_X86_64_GF_AVX2_H

#include <immintrin.h>

#include "curve9767/gf.h"

CURVET_INLINE __m256i gf16_broadcast(uint32_t x) { return _mm256_set1_epi16((short)x); }

/* Ends gf_reduce, given the top half of x * GF_FACTOR. */
CURVET_INLINE __m256i gf16_finish(__m256i top) {
  return _mm256_add_epi16(_mm256_mulhi_epu16(top, gf16_broadcast(GF_P)), gf16_broadcast(1));
}

/* gf_reduce of low + 2^16 high. */
CURVET_INLINE __m256i gf16_reduce(__m256i low, __m256i high) {
  const __m256i factor_low = gf16_broadcast(GF_FACTOR & 0xFFFF);
  const __m256i factor_high = gf16_broadcast(GF_FACTOR >> 16);
  __m256i top =
      _mm256_add_epi16(_mm256_mulhi_epu16(low, factor_low), _mm256_mullo_epi16(low, factor_high));
  return gf16_finish(_mm256_add_epi16(top, _mm256_mullo_epi16(high, factor_low)));
}

/* Reduces two vectors of 32-bit sums into the even and the odd lanes. */
CURVET_INLINE __m256i gf16_reduce_sums(__m256i even, __m256i odd) {
  return gf16_reduce(_mm256_blend_epi16(even, _mm256_slli_epi32(odd, 16), 0xAA),
                     _mm256_blend_epi16(_mm256_srli_epi32(even, 16), odd, 0xAA));
}

CURVET_INLINE __m256i gf16_mul(__m256i a, __m256i b) {
  return gf16_reduce(_mm256_mullo_epi16(a, b), _mm256_mulhi_epu16(a, b));
}

/* a * k, for one k: half the work, since k * GF_FACTOR is known. */
CURVET_INLINE __m256i gf16_scale(__m256i a, uint32_t k) {
  uint32_t factor = k * (uint32_t)GF_FACTOR;
  return gf16_finish(_mm256_add_epi16(_mm256_mulhi_epu16(a, gf16_broadcast(factor & 0xFFFF)),
                                      _mm256_mullo_epi16(a, gf16_broadcast(factor >> 16))));
}

/* Adds p to the lanes in 1-p..0, and keeps those in 1..p. */
CURVET_INLINE __m256i gf16_lift(__m256i a) {
  __m256i positive = _mm256_cmpgt_epi16(a, _mm256_setzero_si256());
  return _mm256_add_epi16(a, _mm256_andnot_si256(positive, gf16_broadcast(GF_P)));
}

CURVET_INLINE __m256i gf16_sub(__m256i a, __m256i b) { return gf16_lift(_mm256_sub_epi16(a, b)); }

CURVET_INLINE __m256i gf16_add(__m256i a, __m256i b) {
  return gf16_sub(a, _mm256_sub_epi16(gf16_broadcast(GF_P), b));
}

#endif
