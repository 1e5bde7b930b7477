/* Chains on AVX-512 IFMA. The formulas of montgomery.h come in pairs of products, so two points
 * fill four lanes: (z, x, z, x), or (y, w, y, w).
 *
 * Here R = 2^1040. Every formula is homogeneous, so limbs become digits with no change of factor.
 * p has 1012 to 1021 bits. Operands stay below 6p, and so products stay below p + p / 2^13. */
#include "modular/x86_64/ifma_product.h"
#include "research/ctidh/back_end.h"

enum { DIGITS = 20, LANES = 4, VECTORS = DIGITS * LANES / 8, ODD_WORDS = 0xAA };

#define EACH_VECTOR UNROLLED for (size_t v = 0; v < VECTORS; v++)

/* Four integers. */
typedef union {
  vector v[VECTORS];
  limb w[DIGITS * LANES];
} quad;

/* Two points in both forms. */
typedef struct {
  quad zx, yw;
} twin;

typedef struct {
  quad p, p_down;
  quad bias;  /* 4p, in words that exceed those of any product whose carries are in place */
  quad curve; /* (a, c, a, c) */
  limb inverses[LANES];
} constants;

static void load(quad *r, const limb *first, const limb *second, const limb *third,
                 const limb *fourth) {
  const limb *lanes[LANES] = {first, second, third, fourth};
  for (size_t i = 0; i < LANES; i++) digits_from_limbs(&r->w[i], LANES, lanes[i], CTIDH_MAX_LIMBS);
}

/* The lane is below 2p. */
static void store(limb *r, const quad *a, size_t lane, const prime_field *f) {
  element lowered;
  limbs_from_digits(r, CTIDH_MAX_LIMBS, &a->w[lane], LANES);
  limb borrow = limbs_sub(lowered, r, f->p, CTIDH_MAX_LIMBS);
  field_move(r, lowered, ~limb_mask(borrow), f);
}

static void prepare(constants *k, const xcurve *e, const prime_field *f) {
  load(&k->p, f->p, f->p, f->p, f->p);
  load(&k->curve, e->a, e->c, e->a, e->c);
  for (size_t i = 0; i < DIGITS * LANES; i++) {
    bool lowest = i < LANES, highest = i >= (DIGITS - 1) * LANES;
    k->p_down.w[i] = highest ? 0 : k->p.w[i + LANES];
    /* Each digit borrows 2^8 from the next. */
    k->bias.w[i] = 4 * k->p.w[i] + (highest ? 0 : (limb)1 << (DIGIT_BITS + 8)) - (lowest ? 0 : 256);
  }
  for (size_t i = 0; i < LANES; i++) k->inverses[i] = f->m0;
}

/* r = (a1 - a0, a1 + a0) for each pair of lanes. a is a product, with or without its carries. */
IFMA_INLINE void butterfly(quad *r, const vector *a, const constants *k) {
  vector sum[VECTORS];
  EACH_VECTOR sum[v] = swap_neighbours(a[v]) + select_where(a[v], k->bias.v[v] - a[v], ODD_WORDS);
  normalize(r->v, sum, VECTORS, LANES);
}

/* Gives a b, or its butterfly, or both: either result may be NULL, or an operand. With `crossed`
 * the lanes of a are exchanged in pairs. */
IFMA_TARGET static CURVET_NOINLINE void mul(quad *product, quad *mixed, const quad *a, bool crossed,
                                            const quad *b, const constants *k) {
  vector first[VECTORS], sum[VECTORS + 1];
  EACH_VECTOR first[v] = crossed ? swap_neighbours(a->v[v]) : a->v[v];
  montgomery_sum(sum, first, b->w, k->p.v, k->p_down.v, k->inverses, DIGITS, LANES);
  if (mixed != NULL) butterfly(mixed, sum, k);
  if (product != NULL) normalize(product->v, sum, VECTORS, LANES);
}

/* As ypoint_add, into the difference. */
IFMA_TARGET static void add(twin *difference, const twin *p, const twin *q, const constants *k) {
  quad t;
  mul(NULL, &t, &p->yw, true, &q->yw, k);
  mul(&t, NULL, &t, false, &t, k);
  mul(&difference->zx, &difference->yw, &difference->zx, true, &t, k);
}

/* As ypoint_double, where t = w^2 - y^2. */
IFMA_TARGET static void twice(twin *r, const twin *p, const constants *k) {
  quad squares, t, left, sum;
  mul(&squares, &t, &p->yw, false, &p->yw, k);
  EACH_VECTOR {
    left.v[v] = select_where(swap_neighbours(squares.v[v]), t.v[v], ODD_WORDS); /* (t, y^2) */
    t.v[v] = select_where(squares.v[v], t.v[v], ODD_WORDS);                     /* (t, w^2) */
  }
  mul(&left, &sum, &left, false, &k->curve, k);
  EACH_VECTOR left.v[v] = select_where(left.v[v], swap_neighbours(sum.v[v]), ODD_WORDS);
  mul(&r->zx, &r->yw, &left, false, &t, k); /* (a t + c y^2, c y^2) (t, w^2) */
}

IFMA_INLINE void move(twin *r, const twin *p, uint8_t where) {
  EACH_VECTOR {
    r->zx.v[v] = select_where(p->zx.v[v], r->zx.v[v], where);
    r->yw.v[v] = select_where(p->yw.v[v], r->yw.v[v], where);
  }
}

IFMA_INLINE void swap(quad *a, quad *b, limb mask) {
  EACH_VECTOR {
    vector difference = (a->v[v] ^ b->v[v]) & mask;
    a->v[v] ^= difference;
    b->v[v] ^= difference;
  }
}

/* The words of each point whose x, a product, is neither 0 nor p. */
IFMA_INLINE uint8_t where_x_is_not_zero(const twin *p, const constants *k) {
  const vector zero = {0};
  vector against_zero = zero, against_p = zero;
  EACH_VECTOR {
    against_zero |= p->zx.v[v];
    against_p |= p->zx.v[v] ^ k->p.v[v];
  }
  against_zero |= shift_down(against_zero, against_zero, LANES);
  against_p |= shift_down(against_p, against_p, LANES);
  uint8_t where = where_above(against_zero, zero) & where_above(against_p, zero) & ODD_WORDS;
  return where | where >> 1;
}

/* As xpoint_chain, but a point stays as it is if its chain breaks down. */
IFMA_TARGET static void multiply(twin *p, const prime_factor *l, const constants *k) {
  twin multiples[3], result = *p;
  twin *a = &multiples[0], *b = &multiples[1], *c = &multiples[2];
  *a = *c = *p;
  twice(b, a, k);
  add(c, a, b, k);
  for (uint32_t i = 0;; i++) {
    if (i == l->shortest) result = *c;
    if (i > l->shortest) move(&result, c, (uint8_t)limb_is_zero(i ^ l->chain.length));
    if (i == l->longest) break;
    limb keep_first = limb_mask((l->chain.steps >> i) & 1);
    swap(&a->zx, &b->zx, keep_first);
    swap(&a->yw, &b->yw, keep_first);
    twin *sum = a;
    add(sum, b, c, k);
    a = b;
    b = c;
    c = sum;
  }
  move(p, &result, where_x_is_not_zero(&result, k));
}

IFMA_TARGET void curvet_ctidh_multiply_ifma(xpoint *points, size_t count,
                                            const prime_factor *factors, size_t factor_count,
                                            const xcurve *e, const prime_field *f) {
  constants k;
  twin p;
  prepare(&k, e, f);
  load(&p.zx, points[0].z, points[0].x, points[count - 1].z, points[count - 1].x);
  butterfly(&p.yw, p.zx.v, &k);
  for (size_t i = 0; i < factor_count; i++) multiply(&p, &factors[i], &k);
  for (size_t i = 0; i < count; i++) {
    store(points[i].z, &p.zx, 2 * i, f);
    store(points[i].x, &p.zx, 2 * i + 1, f);
  }
}
