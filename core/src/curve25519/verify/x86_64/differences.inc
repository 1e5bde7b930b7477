/* s G - k A for pinned keys, with a signature in each lane. The including file has a header of
 * lanes, and names the kernel DIFFERENCES. Sizes are those of lanes_avx2.h, the tighter of the two.
 *
 * The lanes must add at the same moments, so a scalar n is read in digits that are never zero. With
 * its lowest bit set, n is the sum of +-2^i for i below DIGIT_COUNT * STRIDE: bit i + 1 of n
 * chooses plus, as does the last i. STRIDE such signs make an odd digit that a row of a large_table
 * covers. */
#include "base/bytes.h"
#include "curve25519/verify/back_end.h"
#include "curve25519/x86_64/doubling.inc"

enum {
  STRIDE = LARGE_TABLE_WIDTH - 1,
  DIGIT_COUNT = 253 / STRIDE + 1,
  ADDITIONS = 2 * (DIGIT_COUNT + 1),
};

/* A signature's two terms. */
typedef struct {
  const large_table *tables[2];
  uint8_t bytes[2][SCALAR_BYTES + sizeof(uint32_t)];
} lane_terms;

static void load_terms(lane_terms *r, const pinned_difference *a) {
  enum { LAST_SIGN = DIGIT_COUNT * STRIDE };
  *r = (lane_terms){.tables = {GENERATOR_ODD_MULTIPLES, a->table}};
  bytes_copy(r->bytes[0], a->s.limbs, SCALAR_BYTES);
  bytes_copy(r->bytes[1], a->k.limbs, SCALAR_BYTES);
  for (size_t term = 0; term < 2; term++) r->bytes[term][LAST_SIGN / 8] |= 1 << LAST_SIGN % 8;
}

/* Digit DIGIT_COUNT has weight 1, and takes back the lowest bit if that was clear. */
static size_t position_of(size_t digit) { return digit == DIGIT_COUNT ? 0 : digit * STRIDE; }

static CURVET_NOINLINE void gather(lane_addends *r, const lane_terms lanes[LANES], size_t digit,
                                   size_t term) {
  static const edwards_affine_addend identity = {.y_plus_x = {{1}}, .y_minus_x = {{1}}};
  const size_t position = position_of(digit), start = position + 1;
  for (size_t j = 0; j < LANES; j++) {
    const uint8_t *const bytes = lanes[j].bytes[term];
    const edwards_affine_addend *entry = lanes[j].tables[term]->rows[position / LARGE_ROW_BITS];
    uint32_t negative = 1;
    if (digit != DIGIT_COUNT) {
      const uint32_t signs = load_le32(bytes + start / 8) >> start % 8;
      negative = ~signs >> (STRIDE - 1) & 1;
      entry += (signs ^ (0 - negative)) % LARGE_ROW_SIZE;
    } else if (bytes[0] & 1) {
      entry = &identity;
    }
    negative ^= (uint32_t)term;
    UNROLL_LIMBS for (size_t i = 0; i < FE_LIMBS; i++) {
      r->elements[negative][i][j] = entry->y_plus_x.limbs[i];
      r->elements[negative ^ 1][i][j] = entry->y_minus_x.limbs[i];
      r->elements[2][i][j] = entry->t_2d.limbs[i];
    }
    r->negative[j] = 0 - (limb)negative;
  }
}

static CURVET_NOINLINE LANES_TARGET void sum_lanes(edwards_point r[LANES],
                                                   const lane_terms lanes[LANES],
                                                   const uint8_t order[DIGIT_COUNT + 1]) {
  lane_points w;
  set_identities(&w);
  gather(&w.found, lanes, order[0], 0);
  for (size_t i = 0, left = position_of(order[0]) % LARGE_ROW_BITS; i < ADDITIONS; i++) {
    const size_t wanted = position_of(order[i / 2]) % LARGE_ROW_BITS;
    if (left != wanted) double_times(&w, left - wanted);
    left = wanted;
    unpack_addends(&w);
    /* A step ahead, so that the loads overlap the products. */
    if (i + 1 < ADDITIONS) gather(&w.found, lanes, order[(i + 1) / 2], (i + 1) % 2);
    accumulate(&w);
  }
  store_points(r, &w);
}

size_t DIFFERENCES(edwards_point *r, const pinned_difference *a, size_t count) {
  if (count < FEWEST_LANES) return 0;
  /* The digits, from the one that the most doublings follow. */
  uint8_t order[DIGIT_COUNT + 1], *next = order;
  for (size_t left = LARGE_ROW_BITS; left-- != 0;) {
    for (size_t position = left; position < 256; position += LARGE_ROW_BITS) {
      if (position % STRIDE == 0) *next++ = (uint8_t)(position / STRIDE);
    }
  }
  *next = DIGIT_COUNT;

  size_t done = 0;
  while (count - done >= FEWEST_LANES) {
    const size_t used = count - done < LANES ? count - done : LANES;
    lane_terms lanes[LANES];
    edwards_point points[LANES];
    for (size_t j = 0; j < LANES; j++) load_terms(&lanes[j], &a[done + (j < used ? j : 0)]);
    sum_lanes(points, lanes, order);
    for (size_t j = 0; j < used; j++) r[done++] = points[j];
  }
  return done;
}
