/* The field's kernels on AVX2, one element at a time.
 *
 * An element is a vector of 16 coefficients and a tail of 4. Every kernel loads and stores it in
 * just those two pieces, or in parts of one, so that a load never waits for two stores. */
#include "curve9767/field.h"
#include "curve9767/x86_64/gf_avx2.h"

enum { TAIL = 16 };

CURVET_INLINE __m256i load_head(const fe *a) { return _mm256_loadu_si256((const __m256i *)a->c); }

CURVET_INLINE __m256i load_tail(const fe *a) {
  return _mm256_zextsi128_si256(_mm_loadl_epi64((const __m128i *)&a->c[TAIL]));
}

CURVET_INLINE void store(fe *r, __m256i head, __m256i tail) {
  _mm256_storeu_si256((__m256i *)r->c, head);
  _mm_storel_epi64((__m128i *)&r->c[TAIL], _mm256_castsi256_si128(tail));
}

void curvet_curve9767_fe_add_avx2(fe *r, const fe *a, const fe *b) {
  store(r, gf16_add(load_head(a), load_head(b)), gf16_add(load_tail(a), load_tail(b)));
}

void curvet_curve9767_fe_sub_avx2(fe *r, const fe *a, const fe *b) {
  store(r, gf16_sub(load_head(a), load_head(b)), gf16_sub(load_tail(a), load_tail(b)));
}

void curvet_curve9767_fe_scale_avx2(fe *r, const fe *a, uint32_t k) {
  store(r, gf16_scale(load_head(a), k), gf16_scale(load_tail(a), k));
}

void curvet_curve9767_fe_scale_each_avx2(fe *r, const fe *a, const fe *k) {
  store(r, gf16_mul(load_head(a), load_head(k)), gf16_mul(load_tail(a), load_tail(k)));
}

/* Coefficients i and i + 1 in every pair of lanes. */
CURVET_INLINE __m256i broadcast_pair(const fe *a, int i) {
  return _mm256_broadcastd_epi32(_mm_loadu_si32(&a->c[i]));
}

CURVET_INLINE __m256i swap_pairs(__m256i a) {
  return _mm256_shuffle_epi8(a, _mm256_broadcastsi128_si256(_mm_setr_epi8(
                                    2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13)));
}

/* As a tree, for a short chain of dependencies. */
CURVET_INLINE __m256i sum_of_ten(const __m256i terms[FE_WORDS]) {
  __m256i pairs[5];
#pragma GCC unroll 5
  for (int i = 0; i < 5; i++) pairs[i] = _mm256_add_epi32(terms[2 * i], terms[2 * i + 1]);
  __m256i early = _mm256_add_epi32(_mm256_add_epi32(pairs[4], pairs[0]), pairs[1]);
  return _mm256_add_epi32(early, _mm256_add_epi32(pairs[2], pairs[3]));
}

/* Column k is the sum of a[i] e[k - i], where e[m] = b[m] and e[m - 19] = 2 b[m] <= 2p. VPMADDWD
 * adds two such products in each 32-bit lane, and the sums wrap mod 2^32. The padding a[19] = p
 * adds 2p^2 = 0 to the odd columns, which stay within 38 p^2. */
_Static_assert(38ull * GF_P * GF_P <= GF_REDUCE_MAX, "a padded column must fit one reduction");

void curvet_curve9767_fe_mul_avx2(fe *r, const fe *a, const fe *b) {
  /* from_i has b[i..i + 15], with each pair swapped. */
  __m256i head = load_head(b), tail = load_tail(b);
  __m256i from_8 = _mm256_permute2x128_si256(head, tail, 0x21);
  __m256i from_0 = swap_pairs(head);
  __m256i from_1 = swap_pairs(_mm256_alignr_epi8(from_8, head, 2));
  __m256i from_2 = swap_pairs(_mm256_alignr_epi8(from_8, head, 4));
  __m256i from_3 = swap_pairs(_mm256_alignr_epi8(from_8, head, 6));

  /* Lane l of e[j] is the pair e[2l - 2j + 1], e[2l - 2j]. */
  __m256i e[FE_WORDS];
  e[0] = from_0;
  e[8] = _mm256_add_epi16(from_3, from_3);
  e[9] = _mm256_add_epi16(from_1, from_1);
  e[4] = _mm256_permute2x128_si256(e[8], e[0], 0x21);
  e[1] = _mm256_alignr_epi8(e[0], e[4], 12);
  e[2] = _mm256_alignr_epi8(e[0], e[4], 8);
  e[3] = _mm256_alignr_epi8(e[0], e[4], 4);
  e[5] = _mm256_alignr_epi8(e[4], e[8], 12);
  e[6] = _mm256_alignr_epi8(e[4], e[8], 8);
  e[7] = _mm256_alignr_epi8(e[4], e[8], 4);

  /* Columns 0..15. With e[j], a[2j] and a[2j + 1] feed the odd ones, a[2j - 1] and a[2j] the even.
   */
  __m256i even[FE_WORDS], odd[FE_WORDS];
#pragma GCC unroll 10
  for (int j = 0; j < FE_WORDS; j++) {
    __m256i pair = broadcast_pair(a, 2 * j), earlier;
    if (j == 0) {
      earlier = _mm256_slli_epi32(pair, 16);
    } else if (2 * j == TAIL) {
      earlier = _mm256_slli_epi32(pair, 16) | _mm256_srli_epi32(broadcast_pair(a, TAIL - 2), 16);
    } else {
      earlier = broadcast_pair(a, 2 * j - 1);
    }
    odd[j] = _mm256_madd_epi16(e[j], pair);
    even[j] = _mm256_madd_epi16(e[j], earlier);
  }

  /* Columns 16..18: dot products with a[0..15] reversed, and then a[16..18] against e[-2..2]. */
  __m256i reversed =
      _mm256_permutevar8x32_epi32(load_head(a), _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
  __m256i c16 = _mm256_madd_epi16(reversed, from_1), c17 = _mm256_madd_epi16(reversed, from_2);
  __m256i c18 = _mm256_madd_epi16(reversed, from_3), none = _mm256_setzero_si256();
  __m256i low = _mm256_add_epi32(_mm256_unpacklo_epi32(c16, c17), _mm256_unpackhi_epi32(c16, c17));
  __m256i high =
      _mm256_add_epi32(_mm256_unpacklo_epi32(c18, none), _mm256_unpackhi_epi32(c18, none));
  __m256i halves =
      _mm256_add_epi32(_mm256_unpacklo_epi64(low, high), _mm256_unpackhi_epi64(low, high));
  __m128i near = _mm256_castsi256_si128(e[1]); /* e[-1], e[-2], e[1], e[0], e[3], e[2] */
  __m128i by_16_17 =
      _mm_shuffle_epi8(near, _mm_setr_epi8(6, 7, 0, 1, 4, 5, 6, 7, 10, 11, 4, 5, -1, -1, -1, -1));
  __m128i by_18 = _mm_shuffle_epi8(
      near, _mm_setr_epi8(2, 3, -1, -1, 0, 1, -1, -1, 6, 7, -1, -1, -1, -1, -1, -1));
  __m128i last =
      _mm_add_epi32(_mm_madd_epi16(by_16_17, _mm256_castsi256_si128(broadcast_pair(a, 16))),
                    _mm_madd_epi16(by_18, _mm256_castsi256_si128(broadcast_pair(a, 18))));
  last = _mm_add_epi32(_mm_add_epi32(last, _mm_setr_epi32(0, 0, 0, GF_P)),
                       _mm256_castsi256_si128(halves));
  last = _mm_add_epi32(last, _mm256_extracti128_si256(halves, 1));
  __m128i tops =
      _mm_shuffle_epi8(_mm_mullo_epi32(last, _mm_set1_epi32((int)GF_FACTOR)),
                       _mm_setr_epi8(2, 3, 6, 7, 10, 11, 14, 15, 0, 0, 0, 0, 0, 0, 0, 0));

  store(r, gf16_reduce_sums(sum_of_ten(even), sum_of_ten(odd)),
        gf16_finish(_mm256_zextsi128_si256(tops)));
}

void curvet_curve9767_fe_sqr_avx2(fe *r, const fe *a) { curvet_curve9767_fe_mul_avx2(r, a, a); }

void curvet_curve9767_fe_lookup_avx2(affine *r, const affine *table, uint32_t count,
                                     uint32_t index) {
  /* Two entries are five vectors; the third holds the end of one and the start of the other. */
  const __m256i *next = (const __m256i *)table;
  __m256i found[5] = {0}, wanted = _mm256_set1_epi32((int)(index >> 1));
  for (uint32_t pair = 0; pair < count / 2; pair++, next += 5) {
    __m256i mask = _mm256_cmpeq_epi32(wanted, _mm256_setzero_si256());
    wanted = _mm256_add_epi32(wanted, _mm256_set1_epi32(-1));
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++) found[i] |= mask & _mm256_loadu_si256(next + i);
  }
  __m256i second = _mm256_set1_epi32((int)ct_mask32(index & 1));
  __m256i words[3] = {
      _mm256_permute2x128_si256(found[2], found[3], 0x21),
      _mm256_permute2x128_si256(found[3], found[4], 0x21),
      _mm256_permute2x128_si256(found[4], found[4], 0x21),
  };
#pragma GCC unroll 3
  for (int i = 0; i < 3; i++) words[i] = _mm256_blendv_epi8(found[i], words[i], second);
  __m256i middle = _mm256_permute2x128_si256(words[1], words[2], 0x21);
  store(&r->x, words[0], words[1]);
  store(&r->y, _mm256_alignr_epi8(middle, words[1], 8), _mm256_bsrli_epi128(words[2], 8));
}
