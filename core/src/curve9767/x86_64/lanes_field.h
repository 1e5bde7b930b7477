/* The names of field.h, for sixteen elements at once: lane l of c[i] is element l's coefficient i.
 * No file includes both headers. */
#ifndef CURVET_CURVE9767_X86_64_LANES_FIELD_H
#define CURVET_CURVE9767_X86_64_LANES_FIELD_H

#include "curve9767/packed.h"
#include "curve9767/x86_64/gf_avx2.h"

typedef __m256i fe_mask;

typedef struct {
  __m256i c[DEGREE];
} fe;

#define fe_add curvet_curve9767_lanes_fe_add
#define fe_sub curvet_curve9767_lanes_fe_sub
#define fe_mul curvet_curve9767_lanes_fe_mul
#define fe_scale curvet_curve9767_lanes_fe_scale
#define fe_invert curvet_curve9767_lanes_fe_invert
void fe_add(fe *r, const fe *a, const fe *b);
void fe_sub(fe *r, const fe *a, const fe *b);
void fe_mul(fe *r, const fe *a, const fe *b);
void fe_scale(fe *r, const fe *a, uint32_t k);
void fe_invert(fe *r, const fe *a);

static inline void fe_sqr(fe *r, const fe *a) { fe_mul(r, a, a); }

static inline void fe_set_one(fe *r) {
  for (int i = 0; i < DEGREE; i++) r->c[i] = gf16_broadcast(curvet_curve9767_fe_one.c[i]);
}

static inline fe_mask fe_equal(const fe *a, const fe *b) {
  __m256i difference = _mm256_setzero_si256();
  for (int i = 0; i < DEGREE; i++) difference |= a->c[i] ^ b->c[i];
  return _mm256_cmpeq_epi16(difference, _mm256_setzero_si256());
}

static inline void fe_move(fe *r, const fe *a, fe_mask mask) {
  for (int i = 0; i < DEGREE; i++) r->c[i] = _mm256_blendv_epi8(r->c[i], a->c[i], mask);
}

static inline void fe_negate_if(fe *r, const fe *a, fe_mask mask) {
  for (int i = 0; i < DEGREE; i++) {
    r->c[i] = _mm256_blendv_epi8(a->c[i], gf16_sub(gf16_broadcast(GF_P), a->c[i]), mask);
  }
}

static inline void fe_add_term(fe *r, uint32_t k, int degree) {
  r->c[degree] = gf16_add(r->c[degree], gf16_broadcast(k));
}

#endif
