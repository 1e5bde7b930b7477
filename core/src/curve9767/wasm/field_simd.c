/* The field's kernels on 128-bit vectors. An element is two and a half vectors, and is always
 * loaded as it was stored, so that the processor can forward each store. */
#include <wasm_simd128.h>

#include "curve9767/field.h"

enum { PARTS = 3, COLUMN_GROUPS = 5 };

/* Eight 16-bit lanes of `low` and then `high`, starting at lane n. */
#define LANES_FROM(n, low, high) \
  wasm_i16x8_shuffle(low, high, n, (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7)

CURVET_INLINE void load(v128_t v[PARTS], const fe *a) {
  v[0] = wasm_v128_load(a->c);
  v[1] = wasm_v128_load(a->c + 8);
  v[2] = wasm_v128_load64_zero(a->c + 16);
}

CURVET_INLINE void store(fe *r, const v128_t v[PARTS]) {
  wasm_v128_store(r->c, v[0]);
  wasm_v128_store(r->c + 8, v[1]);
  wasm_v128_store64_lane(r->c + 16, v[2], 0);
}

/* gf_reduce on four lanes, less its final + 1. */
CURVET_INLINE v128_t reduce(v128_t x) {
  x = wasm_u32x4_shr(wasm_i32x4_mul(x, wasm_u32x4_splat(GF_FACTOR)), 16);
  return wasm_u32x4_shr(wasm_i32x4_mul(x, wasm_i32x4_splat(GF_P)), 16);
}

/* Reduces twenty columns in 1..GF_REDUCE_MAX to coefficients. */
CURVET_INLINE void store_reduced(fe *r, const v128_t columns[COLUMN_GROUPS]) {
  v128_t v[PARTS];
#pragma unroll
  for (int i = 0; i < PARTS; i++) {
    const v128_t low = reduce(columns[2 * i]);
    const v128_t high = i < PARTS - 1 ? reduce(columns[2 * i + 1]) : low;
    v[i] = wasm_i16x8_add(wasm_u16x8_narrow_i32x4(low, high), wasm_i16x8_splat(1));
  }
  store(r, v);
}

void curvet_curve9767_fe_add_wasm(fe *r, const fe *a, const fe *b) {
  const v128_t p = wasm_i16x8_splat(GF_P);
  v128_t x[PARTS], y[PARTS];
  load(x, a), load(y, b);
#pragma unroll
  for (int i = 0; i < PARTS; i++) {
    const v128_t sum = wasm_i16x8_add(x[i], y[i]); /* 2..2p */
    x[i] = wasm_i16x8_sub(sum, wasm_v128_and(p, wasm_i16x8_gt(sum, p)));
  }
  store(r, x);
}

void curvet_curve9767_fe_sub_wasm(fe *r, const fe *a, const fe *b) {
  const v128_t p = wasm_i16x8_splat(GF_P);
  v128_t x[PARTS], y[PARTS];
  load(x, a), load(y, b);
#pragma unroll
  for (int i = 0; i < PARTS; i++) {
    const v128_t lift = wasm_v128_andnot(p, wasm_i16x8_gt(x[i], y[i]));
    x[i] = wasm_i16x8_add(wasm_i16x8_sub(x[i], y[i]), lift);
  }
  store(r, x);
}

/* Let s be 2b and then b, 19 coefficients each. Because z^19 = 2, column k of a product by b is the
 * sum of a[i] s[19 - i + k]. Lane j of windows[w] is the pair s[2w + j + 1], s[2w + j]. */
CURVET_INLINE void make_windows(v128_t windows[DEGREE], const fe *b) {
  v128_t v[PARTS];
  load(v, b);
  const v128_t last = LANES_FROM(3, v[1], v[2]); /* b[11..18] */
  const v128_t s[COLUMN_GROUPS + 1] = {
      wasm_i16x8_add(v[0], v[0]),
      wasm_i16x8_add(v[1], v[1]),
      LANES_FROM(5, wasm_i16x8_add(last, last), v[0]),
      LANES_FROM(5, v[0], v[1]),
      LANES_FROM(5, v[1], v[2]),
      v[2], /* only fills lanes that no column uses */
  };
#pragma unroll
  for (int w = 0; w < DEGREE; w += 2) {
    const v128_t here = s[w / 4], next = LANES_FROM(1, here, s[w / 4 + 1]);
    windows[w] = w % 4 == 0 ? wasm_i16x8_shuffle(next, here, 0, 8, 1, 9, 2, 10, 3, 11)
                            : wasm_i16x8_shuffle(next, here, 4, 12, 5, 13, 6, 14, 7, 15);
    if (w > 0) windows[w - 1] = LANES_FROM(4, windows[w - 2], windows[w]);
  }
}

void curvet_curve9767_fe_mul_wasm(fe *r, const fe *a, const fe *b) {
  v128_t windows[DEGREE], columns[COLUMN_GROUPS] = {0};
  make_windows(windows, b);
#pragma unroll
  for (int i = 0; i < FE_WORDS; i++) {
    /* The filler c[19] is left out, so that column k ends in 1..(37 - k) p^2. Both factors are at
     * most 2p, below 2^15, so the signed product is right. */
    const v128_t pair = wasm_u32x4_splat(i < FE_WORDS - 1 ? a->words[i] : a->c[DEGREE - 1]);
#pragma unroll
    for (int group = 0; group < COLUMN_GROUPS; group++) {
      const v128_t window = windows[FE_WORDS - 1 - i + 2 * group];
      columns[group] = wasm_i32x4_add(columns[group], wasm_i32x4_dot_i16x8(pair, window));
    }
  }
  columns[COLUMN_GROUPS - 1] = wasm_i32x4_replace_lane(columns[COLUMN_GROUPS - 1], 3, GF_P);
  store_reduced(r, columns);
}

void curvet_curve9767_fe_sqr_wasm(fe *r, const fe *a) { curvet_curve9767_fe_mul_wasm(r, a, a); }

CURVET_INLINE void scale_by(fe *r, const fe *a, const v128_t k[PARTS]) {
  v128_t x[PARTS], products[COLUMN_GROUPS];
  load(x, a);
#pragma unroll
  for (int i = 0; i < COLUMN_GROUPS; i++) {
    products[i] = i % 2 == 0 ? wasm_i32x4_extmul_low_i16x8(x[i / 2], k[i / 2])
                             : wasm_i32x4_extmul_high_i16x8(x[i / 2], k[i / 2]);
  }
  store_reduced(r, products);
}

void curvet_curve9767_fe_scale_wasm(fe *r, const fe *a, uint32_t k) {
  const v128_t each = wasm_i16x8_splat((int16_t)k);
  scale_by(r, a, (const v128_t[PARTS]){each, each, each});
}

void curvet_curve9767_fe_scale_each_wasm(fe *r, const fe *a, const fe *k) {
  v128_t factors[PARTS];
  load(factors, k);
  scale_by(r, a, factors);
}

void curvet_curve9767_fe_lookup_wasm(affine *r, const affine *table, uint32_t count,
                                     uint32_t index) {
  enum { VECTORS = sizeof(affine) / sizeof(v128_t) };
  v128_t found[VECTORS] = {0};
  for (uint32_t entry = 0; entry < count; entry++) {
    const v128_t mask = wasm_u32x4_splat(ct_equal32(ct_barrier32(entry), index));
#pragma unroll
    for (int i = 0; i < VECTORS; i++) {
      const v128_t part = wasm_v128_load((const uint8_t *)&table[entry] + i * sizeof(v128_t));
      found[i] = wasm_v128_or(found[i], wasm_v128_and(mask, part));
    }
  }
#pragma unroll
  for (int i = 0; i < VECTORS; i++) wasm_v128_store((uint8_t *)r + i * sizeof(v128_t), found[i]);
}
