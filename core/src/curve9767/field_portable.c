/* The field's kernels in plain C. */
#include "curve9767/field.h"

_Static_assert(37ull * GF_P * GF_P <= GF_REDUCE_MAX, "a whole column must fit one reduction");

static void assert_bounds(const fe *a) {
  for (int i = 0; i < DEGREE; i++) CURVET_ASSERT(a->c[i] >= 1 && a->c[i] <= GF_P);
  CURVET_ASSERT(a->c[DEGREE] == GF_P);
}

/* Takes a word of two coefficients in 1-p..p, and adds p to those that are not positive. */
static uint32_t lift_pair(uint32_t pair) {
  uint32_t not_positive = ct_barrier32((0x80008000 - pair) & 0x80008000) >> 15;
  return pair + not_positive * GF_P;
}

void curvet_curve9767_fe_add_portable(fe *r, const fe *a, const fe *b) {
  assert_bounds(a);
  assert_bounds(b);
  for (int i = 0; i < FE_WORDS; i++) {
    r->words[i] = lift_pair(a->words[i] + b->words[i] - GF_P * 0x10001u);
  }
}

void curvet_curve9767_fe_sub_portable(fe *r, const fe *a, const fe *b) {
  assert_bounds(a);
  assert_bounds(b);
  for (int i = 0; i < FE_WORDS; i++) r->words[i] = lift_pair(a->words[i] - b->words[i]);
}

void curvet_curve9767_fe_mul_portable(fe *r, const fe *a, const fe *b) {
  assert_bounds(a);
  assert_bounds(b);
  /* b times z^i has its coefficient k at shifted[DEGREE - i + k], because z^19 = 2. */
  uint16_t shifted[2 * DEGREE + 1];
  for (int k = 0; k < DEGREE; k++) shifted[k] = (uint16_t)(2 * b->c[k]);
  for (int k = 0; k <= DEGREE; k++) shifted[DEGREE + k] = b->c[k];

  uint32_t columns[DEGREE + 1] = {0}; /* column k ends in 1..(37 - k) p^2; the last is spare */
  for (int i = 0; i < DEGREE; i++) {
    for (int k = 0; k <= DEGREE; k++) columns[k] += (uint32_t)a->c[i] * shifted[DEGREE - i + k];
  }
  for (int k = 0; k <= DEGREE; k++) r->c[k] = (uint16_t)gf_reduce(columns[k]);
  r->c[DEGREE] = GF_P;
}

void curvet_curve9767_fe_sqr_portable(fe *r, const fe *a) {
  curvet_curve9767_fe_mul_portable(r, a, a);
}

void curvet_curve9767_fe_scale_portable(fe *r, const fe *a, uint32_t k) {
  assert_bounds(a);
  for (int i = 0; i <= DEGREE; i++) r->c[i] = (uint16_t)gf_mul(a->c[i], k);
}

void curvet_curve9767_fe_scale_each_portable(fe *r, const fe *a, const fe *k) {
  assert_bounds(a);
  for (int i = 0; i <= DEGREE; i++) r->c[i] = (uint16_t)gf_mul(a->c[i], k->c[i]);
}

void curvet_curve9767_fe_lookup_portable(affine *r, const affine *table, uint32_t count,
                                         uint32_t index) {
  affine found = {0};
  for (uint32_t entry = 0; entry < count; entry++) {
    uint32_t mask = ct_equal32(ct_barrier32(entry), index);
    for (int i = 0; i < FE_WORDS; i++) found.x.words[i] |= mask & table[entry].x.words[i];
    for (int i = 0; i < FE_WORDS; i++) found.y.words[i] |= mask & table[entry].y.words[i];
  }
  *r = found;
}
