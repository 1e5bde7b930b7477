/* Multiples of public points by public scalars, in signed windows. Include points_a0.inc first.
 * A scalar is LIMBS_FOR(bits) limbs. */

/* Booth's digit for the `width` bits from `low` up: in -2^(width - 1)..2^(width - 1). The windows
 * must cover bits + 1 bits. */
static inline int signed_digit(const limb *k, size_t bits, size_t low, unsigned width) {
  unsigned window = 0; /* bits low - 1 to low + width - 1 */
  for (unsigned i = low == 0; i <= width && low + i <= bits; i++) {
    size_t bit = low + i - 1;
    window |= (unsigned)(k[bit / LIMB_BITS] >> (bit % LIMB_BITS) & 1) << i;
  }
  return (int)((window + 1) >> 1) - (int)(window >> width << width);
}

/* r += p, or r -= p. */
static inline void point_accumulate_vartime(point *r, const point *p, bool subtract) {
  if (point_is_identity(p)) return;
  if (point_is_identity(r)) {
    *r = *p;
    if (subtract) fe_neg(&r->y, &r->y);
  } else if (subtract) {
    point_sub(r, r, p);
  } else {
    point_add(r, r, p);
  }
}

/* The start of the highest window. */
static inline size_t top_window(size_t bits, unsigned width) {
  size_t low = 0;
  while (low + width <= bits) low += width;
  return low;
}

/* r = k p. r may be p. */
static inline void point_mul_vartime(point *r, const point *p, const limb *k, size_t bits) {
  enum { WIDTH = 4, MULTIPLES = 1 << (WIDTH - 1) };
  point table[MULTIPLES]; /* p, 2p, 3p and so on */
  table[0] = *p;
  for (size_t i = 1; i < MULTIPLES; i++) {
    if (i & 1) {
      point_double(&table[i], &table[i / 2]);
    } else {
      point_add(&table[i], &table[i - 1], &table[0]);
    }
  }
  point_set_identity(r);
  for (size_t low = top_window(bits, WIDTH);; low -= WIDTH) {
    int digit = signed_digit(k, bits, low, WIDTH);
    if (digit != 0)
      point_accumulate_vartime(r, &table[(digit < 0 ? -digit : digit) - 1], digit < 0);
    if (low == 0) break;
    if (!point_is_identity(r)) point_double_times(r, WIDTH);
  }
}

/* A window costs `count` additions to fill 2^(width - 1) buckets and twice that number to sum them.
 * Widening it pays while count > (width - 1) 2^width, less the first entry of each bucket, which is
 * free. */
static inline unsigned pippenger_width(size_t count, size_t max_buckets) {
  unsigned width = 1;
  while (width < 16 && (size_t)1 << width <= max_buckets &&
         count > (size_t)(width - 1) << (width - 1)) {
    width++;
  }
  return width;
}

static inline size_t pippenger_buckets(size_t count) {
  return (size_t)1 << (pippenger_width(count, SIZE_MAX) - 1);
}

/* r = the sum of scalars[i] points[i]. There must be at least one bucket. */
static inline void pippenger_vartime(point *r, const point *points, const limb *scalars,
                                     size_t bits, size_t count, point *buckets,
                                     size_t max_buckets) {
  unsigned width = pippenger_width(count, max_buckets);
  size_t used = (size_t)1 << (width - 1);
  point sum, running;
  point_set_identity(&sum);
  for (size_t low = top_window(bits, width);; low -= width) {
    for (size_t i = 0; i < used; i++) point_set_identity(&buckets[i]);
    for (size_t i = 0; i < count; i++) {
      int digit = signed_digit(scalars + i * LIMBS_FOR(bits), bits, low, width);
      if (digit == 0) continue;
      point_accumulate_vartime(&buckets[(digit < 0 ? -digit : digit) - 1], &points[i], digit < 0);
    }
    point_set_identity(&running);
    for (size_t i = used; i-- > 0;) { /* bucket i enters the sum i + 1 times */
      point_accumulate_vartime(&running, &buckets[i], false);
      point_accumulate_vartime(&sum, &running, false);
    }
    if (low == 0) break;
    point_double_times(&sum, width);
  }
  *r = sum;
}
