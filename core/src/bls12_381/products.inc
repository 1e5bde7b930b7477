/* The portable products under kernels.c, in whole limbs. */

/* r = a b */
static void wide_product(fp_wide *r, const fp *a, const fp *b) {
  limb t[FP_LIMBS] = {0};
  for (int i = 0; i < FP_LIMBS; i++) {
    limb high = 0;
    r->v[i] = limb_mul_add(a->v[0], b->v[i], t[0], &high);
    UNROLLED
    for (int j = 1; j < FP_LIMBS; j++) t[j - 1] = limb_mul_add(a->v[j], b->v[i], t[j], &high);
    t[FP_LIMBS - 1] = high;
  }
  for (int i = 0; i < FP_LIMBS; i++) r->v[FP_LIMBS + i] = t[i];
}

/* r = (t + m p) / R modulo R, which is in [t / R, t / R + p). t is signed. */
static void divide_by_r(fp *r, const fp_wide *t) {
  limb low[FP_LIMBS];
  for (int i = 0; i < FP_LIMBS; i++) low[i] = t->v[i];
  for (int i = 0; i < FP_LIMBS; i++) {
    limb m = low[0] * (limb)fp_montgomery_factor, high = 0;
    (void)limb_mul_add(m, fp_p.v[0], low[0], &high);
    UNROLLED
    for (int j = 1; j < FP_LIMBS; j++) low[j - 1] = limb_mul_add(m, fp_p.v[j], low[j], &high);
    low[FP_LIMBS - 1] = high;
  }
  (void)add_limbs(r->v, low, t->v + FP_LIMBS, FP_LIMBS);
}

/* r = (a b + m p) / R */
static void montgomery_product(fp *r, const fp *a, const fp *b) {
  fp_wide t;
  wide_product(&t, a, b);
  divide_by_r(r, &t);
}

static void montgomery_square(fp *r, const fp *a) { montgomery_product(r, a, a); }
