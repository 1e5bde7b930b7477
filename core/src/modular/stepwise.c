/* The full-precision form: Algorithms 1 and 4 of Aranha, Hvass, Spitters and Tibouchi, one divstep
 * at a time on whole integers. f and g are in two's complement, with one spare limb. */
#include "modular/divsteps.h"

/* Theorem 11.2 of Bernstein and Yang, for delta starting at 1: (49 bits + 80) / 17 steps, rounded
 * down, and from 46 bits on (49 bits + 57) / 17. */
static bool steps_suffice(size_t steps, size_t bits) {
  return 17 * (steps + 1) > 49 * bits + (bits < 46 ? 80 : 57);
}

static void widen(limb *r, const limb *a, size_t count) {
  for (size_t i = 0; i < count; i++) r[i] = a[i];
  r[count] = 0;
}

/* (a, b) = swap ? (b, -a) : (a, b) */
static void rotate_if(limb *a, limb *b, size_t count, limb swap) {
  limb carry = swap & 1;
  for (size_t i = 0; i < count; i++) {
    limb old_a = a[i];
    a[i] = limb_select(swap, b[i], old_a);
    b[i] = limb_add(limb_select(swap, ~old_a, b[i]), 0, &carry);
  }
}

static void halve(limb *a, size_t count) {
  for (size_t i = 0; i + 1 < count; i++) a[i] = a[i] >> 1 | a[i + 1] << (LIMB_BITS - 1);
  a[count - 1] = (limb)((signed_limb)a[count - 1] >> 1);
}

/* The masks of what a step did, and in bit 0 whether it negated the symbol. */
typedef struct {
  limb swap, odd, negation;
} step_trace;

static step_trace step(limb *delta, limb *f, limb *g, size_t count) {
  limb odd = limb_mask(g[0] & 1), swap = odd & limb_sign(0 - *delta);
  *delta = ((*delta ^ swap) - swap) + 1;
  rotate_if(f, g, count, swap);
  limb reciprocity = ((f[0] & g[0]) >> 1) ^ limb_sign(f[count - 1] & g[count - 1]);
  (void)limbs_add_if(g, g, f, count, odd);
  halve(g, count);
  return (step_trace){swap, odd, (swap & reciprocity) ^ (f[0] >> 1) ^ (f[0] >> 2)};
}

/* The mask of f = 1 or f = -1, for odd f. */
static limb is_unit(const limb *f, size_t count) {
  limb negative = limb_sign(f[count - 1]), other = (f[0] ^ negative) >> 1;
  for (size_t i = 1; i < count; i++) other |= f[i] ^ negative;
  return limb_is_zero(other);
}

static void add_if_negative(limb *a, const limb *m, size_t count) {
  (void)limbs_add_if(a, a, m, count, limb_sign(a[count - 1]));
}

limb curvet_divsteps_divide_stepwise(limb *r, const limb *a, const limb *x, const limb *m,
                                     size_t bits, limb *scratch) {
  size_t limbs = LIMBS_FOR(bits), count = limbs + 1;
  limb *f = scratch, *g = f + count, *d = g + count, *e = d + count, *modulus = e + count;
  widen(modulus, m, limbs);
  widen(f, m, limbs);
  widen(g, x, limbs);
  widen(e, a, limbs);
  for (size_t i = 0; i < count; i++) d[i] = 0;

  /* Throughout, d x = a f and e x = a g modulo m, with d and e in 0..m-1. */
  limb delta = 1;
  for (size_t steps = 0; !steps_suffice(steps, bits); steps++) {
    step_trace trace = step(&delta, f, g, count);
    rotate_if(d, e, count, trace.swap);
    add_if_negative(e, modulus, count);
    (void)limbs_add_if(e, e, d, count, trace.odd);
    (void)limbs_sub(e, e, modulus, count);
    add_if_negative(e, modulus, count);
    (void)limbs_add_if(e, e, modulus, count, limb_mask(e[0] & 1));
    halve(e, count);
  }

  limb coprime = is_unit(f, count);
  for (size_t i = 0; i < count; i++) e[i] = d[i];
  rotate_if(d, e, count, limb_sign(f[count - 1])); /* e = d / f */
  add_if_negative(e, modulus, count);
  for (size_t i = 0; i < limbs; i++) r[i] = e[i] & coprime;
  curvet_wipe(scratch, 5 * count * sizeof(limb));
  return coprime;
}

int curvet_divsteps_jacobi_stepwise(const limb *x, const limb *m, size_t bits, limb *scratch) {
  size_t count = LIMBS_FOR(bits) + 1;
  limb *f = scratch, *g = f + count;
  widen(f, m, count - 1);
  widen(g, x, count - 1);
  limb delta = 1, negations = 0;
  for (size_t steps = 0; !steps_suffice(steps, bits); steps++) {
    negations ^= step(&delta, f, g, count).negation;
  }
  limb symbol = (1 - 2 * (negations & 1)) & is_unit(f, count);
  curvet_wipe(scratch, 2 * count * sizeof(limb));
  return (int)(signed_limb)symbol;
}
