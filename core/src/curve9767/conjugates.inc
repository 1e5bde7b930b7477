/* The chain of Algorithm 1 in the paper: a template over `fe`, for one element or a vector. */

/* r = a * b^(p^j), where `frobenius` is the table for j. */
static void mul_conjugate(fe *r, const fe *a, const fe *b, const packed_fe *frobenius) {
  fe conjugate;
  fe_scale_each(&conjugate, b, frobenius);
  fe_mul(r, a, &conjugate);
}

/* r = a^(p + ... + p^18), the norm of a over a. r may not be a. */
static void other_conjugates(fe *r, const fe *a) {
  mul_conjugate(r, a, a, FROBENIUS(1)); /* a^(1 + p) */
  mul_conjugate(r, r, r, FROBENIUS(2)); /* a^(1 + ... + p^3) */
  mul_conjugate(r, r, r, FROBENIUS(4)); /* a^(1 + ... + p^7) */
  mul_conjugate(r, a, r, FROBENIUS(1)); /* a^(1 + ... + p^8) */
  mul_conjugate(r, r, r, FROBENIUS(9)); /* a^(1 + ... + p^17) */
  fe_scale_each(r, r, FROBENIUS(1));
}
