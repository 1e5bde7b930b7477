/* The Shallue-van de Woestijne map f and its preimages, after Aranha, Fouque, Qian, Tibouchi and
 * Zapalowicz, "Binary Elligator Squared".
 *
 * Let c = u^2 + u + a, Xj = tj c and g(x) = x + a + b / x^2. The three g(Xj) sum to u^2 + u, so at
 * least one has trace 0. The first such Xj is the x of f(u), and l = x + QS(g(x)), where QS is
 * fe_solve_quadratic. c is never zero, so there is no exceptional input. */

/* Whether Tr(g(Xj)) = 0. Tr(a) is 1, and a square has the trace of its root. */
SMALL uint32_t is_on_curve(fe c, fe inverse, size_t j) {
  return fe_trace_of_scaled(c, curvet_gls254_t[j]) ^
         fe_trace_of_scaled(inverse, curvet_gls254_root_b_over_t[j]);
}

SMALL pair first_of(const pair options[3], uint32_t first, uint32_t second) {
  return k_select(first, options[0], k_select(second, options[1], options[2]));
}

/* Maps `count` field elements, 1 to GLS254_TRIES, that follow each other in `bytes`. */
static TARGET void map_each(affine *r, const uint8_t *bytes, size_t count) {
  fe inverses[GLS254_TRIES];
  for (size_t i = 0; i < count; i++) {
    inverses[i] = r[i].x = fe_square_plus_self_plus_a(fe_load(bytes + i * GLS254_FE_SIZE));
  }
  fe_invert_each(inverses, count);
  for (size_t i = 0; i < count; i++) {
    fe c = r[i].x;
    uint32_t first = is_on_curve(c, inverses[i], 0), second = is_on_curve(c, inverses[i], 1);
    fe root_b_over_x = fe_scale(inverses[i], first_of(curvet_gls254_root_b_over_t, first, second));
    r[i].x = fe_scale(c, first_of(curvet_gls254_t, first, second));
    r[i].l = fe_add3(r[i].x, FE_A, fe_sqr(root_b_over_x));
  }
  for (size_t i = 0; i < count; i++) r[i].l = fe_add(r[i].x, fe_solve_quadratic(r[i].l));
  curvet_wipe(inverses, sizeof inverses);
}

static TARGET uint32_t map_and_add(affine *r, const uint8_t encoded[CURVET_GLS254_UNIFORM_SIZE]) {
  affine images[2];
  map_each(images, encoded, 2);
  projective sum = lift(&images[0]);
  add_complete(&sum, &images[1]);
  normalize_each(r, &sum, 1);
  curvet_wipe(images, sizeof images);
  curvet_wipe(&sum, sizeof sum);
  return fe_trace(r->x);
}

/* Preimages come in pairs, the roots of v^2 + v = x / tj + a. The three right-hand sides sum to a,
 * so at most two have roots. Returns whether q has a first pair, or a second one where `second` is
 * set; if so, `over_t` is its 1 / tj. x = 0 gives Tr(x / tj + a) = 1, and so no pair. */
static TARGET uint32_t find_preimages(pair *over_t, const affine *q, uint32_t second) {
  /* f takes one of the two roots. The paper's Tr(l + x) tells them apart only in odd degree. */
  uint32_t right_root = ~k_trace(fe_c0(fe_add(q->x, q->l)));
  fe b_over_xx = fe_add3(fe_sqr(fe_add(q->l, q->x)), q->l, FE_A);
  uint32_t has[3];
  for (size_t j = 0; j < 3; j++) {
    has[j] = fe_trace_of_scaled(q->x, curvet_gls254_over_t[j]);
    if (j == 0) continue;
    /* f must pass over X1. If it does and X3 is on the curve, it passes over X2 too. */
    has[j] &= ~(fe_trace_of_scaled(q->x, curvet_gls254_t1_over_t[j]) ^
                fe_trace_of_scaled(b_over_xx, curvet_gls254_t_over_t1_squared[j]));
  }
  uint32_t take0 = has[0] & ~second, take1 = has[1] & ~(has[0] ^ second);
  uint32_t take2 = has[2] & ~((has[0] | has[1]) ^ second);
  *over_t = first_of(curvet_gls254_over_t, take0, take1);
  return right_root & (take0 | take1 | take2);
}

/* A try picks one of four places in the list of preimages of p - f(u), and fails if that place is
 * empty; picking among those present would bias the strings. It also fails if f(u) = -p, which is
 * so for at most 4 of the 2^254 values of u. */
static TARGET bool sample(uint8_t encoded[CURVET_GLS254_UNIFORM_SIZE], const affine *p,
                          const gls254_tries *tries) {
  affine points[GLS254_TRIES];
  projective differences[GLS254_TRIES];
  map_each(points, (const uint8_t *)&tries->u, GLS254_TRIES);
  for (size_t i = 0; i < GLS254_TRIES; i++) {
    points[i].l = fe_add(points[i].l, FE_ONE);
    add_affine(&differences[i], p, &points[i]);
  }
  normalize_each(points, differences, GLS254_TRIES);

  bool found = false;
  for (size_t i = 0; i < GLS254_TRIES && !found; i++) {
    uint32_t pick = tries->pick[i];
    pair over_t;
    /* A failed u is secret and is discarded, and every p fails as often as any other. */
    found = ct_reveal(find_preimages(&over_t, &points[i], ct_mask32(pick >> 1 & 1)));
    if (!found) continue;
    fe v = fe_solve_quadratic(fe_add(fe_scale(points[i].x, over_t), FE_A));
    bytes_copy(encoded, tries->u[i], GLS254_FE_SIZE);
    fe_store(encoded + GLS254_FE_SIZE, fe_add(v, fe_if(ct_mask32(pick & 1), FE_ONE)), pick >> 2);
  }
  curvet_wipe(points, sizeof points);
  curvet_wipe(differences, sizeof differences);
  return found;
}
