/* The back end for CURVET_CPU_CLMUL. */
#include <immintrin.h>

#include "gls254/back_end.h"

#define BACK_END curvet_gls254_clmul
#define TARGET __attribute__((target("pclmul,avx2,bmi,bmi2")))
#define KERNEL CURVET_INLINE TARGET

KERNEL gls254_pair lows(gls254_pair a, gls254_pair b) {
  return (gls254_pair)_mm_unpacklo_epi64((__m128i)a, (__m128i)b);
}

KERNEL gls254_pair highs(gls254_pair a, gls254_pair b) {
  return (gls254_pair)_mm_unpackhi_epi64((__m128i)a, (__m128i)b);
}

KERNEL gls254_pair swapped(gls254_pair a) {
  return (gls254_pair)_mm_shuffle_epi32((__m128i)a, _MM_SHUFFLE(1, 0, 3, 2));
}

KERNEL gls254_pair clmul_lows(gls254_pair a, gls254_pair b) {
  return (gls254_pair)_mm_clmulepi64_si128((__m128i)a, (__m128i)b, 0x00);
}

KERNEL gls254_pair clmul_highs(gls254_pair a, gls254_pair b) {
  return (gls254_pair)_mm_clmulepi64_si128((__m128i)a, (__m128i)b, 0x11);
}

KERNEL gls254_pair square_low(gls254_pair a) { return clmul_lows(a, a); }
KERNEL gls254_pair square_high(gls254_pair a) { return clmul_highs(a, a); }

KERNEL __m256i masked_load(const void *from, __m256i mask) {
  return _mm256_loadu_si256(from) & mask;
}

/* Lane k of a sum gathers what word k of `a` gives to one word of the image. Two sets of sums keep
 * the chains of dependent instructions short. */
static TARGET gls254_pair apply(const gls254_matrix *matrix, gls254_pair a) {
  __m256i bits = _mm256_broadcastsi128_si256((__m128i)a), sums[2][2] = {0};
#pragma GCC unroll 32
  for (int i = 0; i < 32; i++) {
    __m256i mask = _mm256_srai_epi32(_mm256_slli_epi32(bits, 31 - i), 31);
    sums[i % 2][0] ^= masked_load(matrix->words[i][0], mask);
    sums[i % 2][1] ^= masked_load(matrix->words[i][2], mask);
  }
  __m256i first = sums[0][0] ^ sums[1][0], second = sums[0][1] ^ sums[1][1];
  __m256i halves = _mm256_unpacklo_epi32(first, second) ^ _mm256_unpackhi_epi32(first, second);
  __m128i even = _mm256_castsi256_si128(halves), odd = _mm256_extracti128_si256(halves, 1);
  return (gls254_pair)(_mm_unpacklo_epi32(even, odd) ^ _mm_unpackhi_epi32(even, odd));
}

KERNEL gls254_fe split(__m256i a) {
  return (gls254_fe){(gls254_pair)_mm256_castsi256_si128(a),
                     (gls254_pair)_mm256_extracti128_si256(a, 1)};
}

KERNEL gls254_point look_up(const gls254_table *table, uint32_t index) {
  __m256i wanted = _mm256_set1_epi32((int)index), x = {0}, l = {0};
  for (int i = 0; i < GLS254_TABLE_SIZE; i++) {
    __m256i mask = _mm256_cmpeq_epi32(wanted, _mm256_set1_epi32(i));
    __asm__("" : "+x"(mask)); /* a value barrier */
    x |= masked_load(&table->entries[i].x, mask);
    l |= masked_load(&table->entries[i].l, mask);
  }
  return (gls254_point){split(x), split(l)};
}

#include "gls254/back_end.inc"
