#include <immintrin.h>

#include "curve25519/x86_64/kernels.h"

/* An element fills one vector, and an entry `width` of them. */
CURVET_TARGET_AVX2 CURVET_INLINE void look_up(edwards_addend *r, const __m256i_u *table,
                                              size_t width, int digit) {
  const __m256i one = _mm256_setr_epi64x(1, 0, 0, 0), zero = _mm256_setzero_si256();
  const __m256i wanted = _mm256_abs_epi32(_mm256_set1_epi32(digit));
  const __m256i identity = _mm256_and_si256(one, _mm256_cmpeq_epi32(wanted, zero));
  __m256i found[4] = {identity, identity, zero, identity};
  _Pragma("GCC unroll 8") for (int i = 0; i < EDWARDS_TABLE_SIZE; i++) {
    __m256i mask = _mm256_cmpeq_epi32(wanted, _mm256_set1_epi32(i + 1));
    __asm__("" : "+x"(mask)); /* a value barrier */
    UNROLL_LIMBS for (size_t j = 0; j < width; j++) {
      found[j] = _mm256_or_si256(found[j], _mm256_and_si256(mask, table[i * width + j]));
    }
  }
  limb negative = limb_sign((limb)digit);
  __m256i swap = _mm256_and_si256(_mm256_xor_si256(found[0], found[1]),
                                  _mm256_set1_epi64x((long long)negative));
  __m256i_u *out = (__m256i_u *)r;
  out[0] = _mm256_xor_si256(found[0], swap);
  out[1] = _mm256_xor_si256(found[1], swap);
  out[2] = found[2];
  out[3] = found[3];
  fe_negate_if(&r->scaled.t_2d, negative);
}

CURVET_TARGET_AVX2 void curvet_edwards25519_look_up_avx2(edwards_addend *r,
                                                         const edwards_addend *table, int digit) {
  look_up(r, (const __m256i_u *)table, sizeof *table / sizeof(fe), digit);
}

CURVET_TARGET_AVX2 void curvet_edwards25519_look_up_affine_avx2(edwards_addend *r,
                                                                const edwards_affine_addend *table,
                                                                int digit) {
  look_up(r, (const __m256i_u *)table, sizeof *table / sizeof(fe), digit);
}
