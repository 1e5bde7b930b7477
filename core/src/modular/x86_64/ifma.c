/* Montgomery products on AVX-512 IFMA.
 *
 * A width of 512 k bits takes 10 k digits of 52 bits, so R = 2^(520 k) is over 4m, and products of
 * values below 2m stay below 2m with no final subtraction. Two lanes are interleaved digit by
 * digit: the same instructions then serve both, and hide the latency of the quotient. */
#include "modular/x86_64/ifma.h"

#include "base/bytes.h"
#include "modular/x86_64/ifma_vector.h"

#define UNROLLED _Pragma("GCC unroll 10")

enum { MAX_VECTORS = sizeof(residue) / sizeof(vector) };
/* In ring->work: the modulus, the same one digit lower, and -1 / m for each lane. */
enum { MODULUS, MODULUS_DOWN, M0 };

static size_t digits_of(const residue_ring *ring) { return ring->moduli->count / 8 * 10; }

static void load(residue *r, const integer *const x[], const residue_ring *ring) {
  size_t count = ring->moduli->count;
  bytes_fill(r, 0, sizeof *r);
  for (size_t lane = 0; lane < ring->lanes; lane++) {
    for (size_t i = 0; i * DIGIT_BITS < count * LIMB_BITS; i++) {
      size_t at = i * DIGIT_BITS / LIMB_BITS, shift = i * DIGIT_BITS % LIMB_BITS;
      limb word = x[lane]->w[at] >> shift;
      if (shift != 0 && at + 1 < count) word |= x[lane]->w[at + 1] << (LIMB_BITS - shift);
      r->w[i * ring->lanes + lane] = word & DIGIT_MASK;
    }
  }
}

static void store(integer *r, const residue *a, const residue_ring *ring) {
  size_t count = ring->moduli->count;
  for (size_t lane = 0; lane < ring->lanes; lane++) {
    bytes_fill(&r[lane], 0, count * LIMB_BYTES);
    for (size_t i = 0; i * DIGIT_BITS < count * LIMB_BITS; i++) {
      size_t at = i * DIGIT_BITS / LIMB_BITS, shift = i * DIGIT_BITS % LIMB_BITS;
      limb digit = a->w[i * ring->lanes + lane];
      r[lane].w[at] |= digit << shift;
      if (shift != 0 && at + 1 < count) r[lane].w[at + 1] |= digit >> (LIMB_BITS - shift);
    }
  }
}

/* r = sum with its carries moved up, so that every word is a digit. */
IFMA_INLINE void normalize(vector *r, vector *sum, size_t vectors, size_t lanes) {
  const vector zero = {0}, full = zero + DIGIT_MASK;
  vector below = zero;
  double_limb overflowing = 0, passing = 0;
  UNROLLED for (size_t v = 0; v < vectors; v++) {
    vector carries = sum[v] >> DIGIT_BITS;
    sum[v] = (sum[v] & full) + shift_up(below, carries, lanes); /* < 2^52 + 2^12 */
    below = carries;
    overflowing |= (double_limb)where_above(sum[v], full) << (8 * v);
    passing |= (double_limb)where_equal(sum[v], full) << (8 * v);
  }

  /* What is left are carries of 1 that run through full digits, as in an addition of the bits.
   * The words of the other lane pass a carry on. */
  double_limb raised = 0;
  UNROLLED for (size_t lane = 0; lane < lanes; lane++) {
    limb pattern = lanes == 1 ? ~(limb)0 : (limb)0x5555555555555555 << lane;
    double_limb own = (double_limb)pattern << LIMB_BITS | pattern, through = passing | ~own;
    raised |= ((((overflowing & own) << 1) + through) ^ through) & own;
  }
  UNROLLED for (size_t v = 0; v < vectors; v++) {
    r[v] = add_where(sum[v], zero + 1, (uint8_t)(raised >> (8 * v))) & full;
  }
}

/* Each round adds q m to clear the lowest digit, and drops it. A word of the sum gains under 2^54 a
 * round, so under 2^61 in all. Only two products and one addition lie between a quotient digit and
 * the next: the terms of a b, the shift and the lowest digit's carry do not wait for q. */
IFMA_INLINE void mul(residue *r, const residue *a_digits, const residue *b,
                     const residue_ring *ring, size_t digits, size_t lanes) {
  const size_t vectors = (digits * lanes + 7) / 8;
  const vector *a = (const vector *)a_digits, *m = (const vector *)&ring->work[MODULUS];
  const vector *m_down = (const vector *)&ring->work[MODULUS_DOWN];
  const vector zero = {0}, m0 = spread(ring->work[M0].w, lanes);
  vector sum[MAX_VECTORS + 1], digit = spread(b->w, lanes);
  UNROLLED for (size_t v = 0; v < vectors; v++) sum[v] = add_low(zero, a[v], digit);
  sum[vectors] = zero;

  for (size_t i = 1; i <= digits; i++) {
    vector next = i < digits ? spread(&b->w[i * lanes], lanes) : zero;
    vector q = add_low(zero, spread_first(sum[0], lanes), m0);
    vector carry = (sum[0] + DIGIT_MASK) >> DIGIT_BITS; /* q m rounds the digit up */
    UNROLLED for (size_t v = 0; v < vectors; v++) {
      vector shifted = shift_down(sum[v], sum[v + 1], lanes);
      if (v == 0) shifted = add_where(shifted, carry, (uint8_t)((1 << lanes) - 1));
      vector of_b = add_high(add_low(zero, a[v], next), a[v], digit);
      sum[v] = add_low(shifted, m_down[v], q) + add_high(of_b, m[v], q);
    }
    digit = next;
  }
  normalize((vector *)r, sum, vectors, lanes);
}

IFMA_INLINE void lookup(residue *r, const residue table[RING_TABLE_SIZE], const limb *index,
                        size_t digits, size_t lanes) {
  const size_t vectors = (digits * lanes + 7) / 8;
  const vector wanted = spread(index, lanes);
  vector found[MAX_VECTORS] = {0}, number = {0};
  for (size_t entry = 0; entry < RING_TABLE_SIZE; entry++, number += 1) {
    uint8_t where = where_equal(number, wanted);
    UNROLLED for (size_t v = 0; v < vectors; v++) {
      found[v] = select_where(((const vector *)&table[entry])[v], found[v], where);
    }
  }
  UNROLLED for (size_t v = 0; v < vectors; v++)((vector *)r)[v] = found[v];
}

/* A kernel for each shape keeps its vectors in registers. */
#define KERNEL(digits, lanes)                                                                      \
  IFMA_TARGET static void mul_##digits##x##lanes(residue *r, const residue *a, const residue *b,   \
                                                 residue_ring *ring) {                             \
    mul(r, a, b, ring, digits, lanes);                                                             \
  }                                                                                                \
  IFMA_TARGET static void lookup_##digits##x##lanes(residue *r,                                    \
                                                    const residue table[RING_TABLE_SIZE],          \
                                                    const limb *index, const residue_ring *ring) { \
    (void)ring;                                                                                    \
    lookup(r, table, index, digits, lanes);                                                        \
  }
#define SHAPE(digits, lanes)                                                          \
  {                                                                                   \
    digits, lanes, { load, store, mul_##digits##x##lanes, lookup_##digits##x##lanes } \
  }

KERNEL(20, 2)
KERNEL(30, 2)
KERNEL(40, 2)
KERNEL(20, 1)
KERNEL(30, 1)
KERNEL(40, 1)
KERNEL(60, 1)
KERNEL(80, 1)

static const struct {
  size_t digits, lanes;
  ring_back_end back_end;
} SHAPES[] = {SHAPE(20, 2), SHAPE(30, 2), SHAPE(40, 2), SHAPE(20, 1),
              SHAPE(30, 1), SHAPE(40, 1), SHAPE(60, 1), SHAPE(80, 1)};

bool curvet_ring_init_ifma(residue_ring *r, size_t count) {
  for (size_t i = 0; i < sizeof SHAPES / sizeof *SHAPES; i++) {
    if (SHAPES[i].digits != digits_of(r) || SHAPES[i].lanes > count) continue;
    r->lanes = SHAPES[i].lanes;
    r->back_end = &SHAPES[i].back_end;
    const modulus *first = r->moduli, *last = first + r->lanes - 1;
    load(&r->rr, (const integer *[]){&first->wide_rr, &last->wide_rr}, r);
    load(&r->work[MODULUS], (const integer *[]){&first->m, &last->m}, r);
    bytes_fill(&r->work[MODULUS_DOWN], 0, sizeof(residue));
    bytes_copy(&r->work[MODULUS_DOWN], &r->work[MODULUS].w[r->lanes],
               sizeof(residue) - r->lanes * LIMB_BYTES);
    r->work[M0].w[0] = first->m0;
    r->work[M0].w[1] = last->m0;
    return true;
  }
  return false;
}
