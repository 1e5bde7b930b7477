/* Names follow RFC 9496, section 4.3. */
#include "curve25519/ristretto.h"

#include "curve25519/constants.h"

limb curvet_ristretto_decode(edwards_point *r, const uint8_t in[RISTRETTO_BYTES]) {
  fe s, u1, u2, v, t, invsqrt;
  uint8_t canonical[FE_BYTES];
  fe_from_bytes(&s, in);
  fe_to_bytes(canonical, &s);
  limb valid = limb_mask(ct_bytes_equal(canonical, in, FE_BYTES) & ~(uint32_t)in[0] & 1);

  fe_square(&t, &s);
  fe_sub(&u1, FE_SMALL(1), &t);
  fe_add(&u2, FE_SMALL(1), &t);
  fe_square(&t, &u2);
  fe_square(&v, &u1);
  fe_mul(&v, &v, &FE_D);
  fe_add(&v, &v, &t);
  fe_negate(&v, &v); /* -d u1^2 - u2^2 */
  fe_mul(&t, &t, &v);
  valid &= fe_sqrt_ratio(&invsqrt, FE_SMALL(1), &t);

  fe_mul(&t, &invsqrt, &u2); /* den_x */
  fe_add(&r->x, &s, &s);
  fe_mul(&r->x, &r->x, &t);
  fe_make_even(&r->x);
  fe_mul(&t, &t, &invsqrt);
  fe_mul(&t, &t, &v); /* den_y */
  fe_mul(&r->y, &u1, &t);
  r->z = *FE_SMALL(1);
  fe_mul(&r->t, &r->x, &r->y);
  valid &= ~fe_is_odd(&r->t) & ~fe_is_zero(&r->y);

  edwards_point identity;
  edwards_set_identity(&identity);
  edwards_move(r, &identity, ~valid);
  return valid;
}

bool curvet_ristretto_decode_message(edwards_point *r, const uint8_t in[RISTRETTO_BYTES]) {
  (void)curvet_ristretto_decode(r, in);           /* what is invalid becomes the identity */
  return !ct_reveal((uint32_t)fe_is_zero(&r->x)); /* the caller refuses the message in public */
}

static void encoding_terms(fe *u1, fe *u2, const edwards_point *a) {
  fe_add(u1, &a->z, &a->y);
  fe_sub(u2, &a->z, &a->y);
  fe_mul(u1, u1, u2);
  fe_mul(u2, &a->x, &a->y);
}

/* `invsqrt` is either root of 1 / (u1 u2^2). For the identity u2 = 0, and any value will do. */
static void encode_with_root(uint8_t out[RISTRETTO_BYTES], const edwards_point *a,
                             const fe *invsqrt) {
  fe den1, den2, z_inverse, x, y, t;
  encoding_terms(&den1, &den2, a);
  fe_mul(&den1, &den1, invsqrt);
  fe_mul(&den2, &den2, invsqrt);
  fe_mul(&z_inverse, &den1, &den2);
  fe_mul(&z_inverse, &z_inverse, &a->t);

  fe_mul(&t, &a->t, &z_inverse);
  limb keep = ~fe_is_odd(&t); /* else rotate */
  fe_mul(&x, &a->y, &FE_SQRT_M1);
  fe_mul(&y, &a->x, &FE_SQRT_M1);
  fe_mul(&den1, &den1, &FE_INVSQRT_A_MINUS_D);
  fe_move(&x, &a->x, keep);
  fe_move(&y, &a->y, keep);
  fe_move(&den1, &den2, keep);

  fe_mul(&t, &x, &z_inverse);
  fe_negate_if(&y, fe_is_odd(&t));
  fe_sub(&t, &a->z, &y);
  fe_mul(&t, &t, &den1);
  fe_make_even(&t);
  fe_to_bytes(out, &t);
  curvet_wipe(&t, sizeof t);
}

void curvet_ristretto_encode(uint8_t out[RISTRETTO_BYTES], const edwards_point *a) {
  fe u1, u2, invsqrt;
  encoding_terms(&u1, &u2, a);
  fe_square(&u2, &u2);
  fe_mul(&u1, &u1, &u2);
  (void)fe_sqrt_ratio(&invsqrt, FE_SMALL(1), &u1);
  encode_with_root(out, a, &invsqrt);
}

void curvet_ristretto_start_mul(ristretto_pending *pending, uint8_t out[RISTRETTO_BYTES],
                                const edwards_point *a, const scalar *k) {
  curvet_scalar25519_halve(&pending->half.k, k);
  if (a == NULL) {
    curvet_edwards25519_mulgen(&pending->half.point, &pending->half.k);
  } else {
    pending->half.point = *a;
  }
  pending->is_multiplied = a == NULL;
  pending->out = out;
}

static void multiply_the_rest(ristretto_pending *pending, size_t count) {
  edwards_product *products[RISTRETTO_MAX_PENDING] = {0};
  size_t waiting = 0;
  for (size_t i = 0; i < count; i++) {
    if (!pending[i].is_multiplied) products[waiting++] = &pending[i].half;
  }
  curvet_edwards25519_mul_many(products, waiting);
}

/* Doubles `a` to (e / f, g / h). Then u1 = (-1 - d) (ef)^2, so the root that the encoding needs is
 * INVSQRT_A_MINUS_D / `divisor`, with `divisor` = e f u2. Where that would be zero it is one. */
static void double_for_encoding(edwards_point *a, fe *divisor) {
  fe e, f, g, h;
  fe_mul(&e, &a->x, &a->y);
  fe_add(&e, &e, &e);
  fe_square(&a->x, &a->x);
  fe_square(&a->y, &a->y);
  fe_square(&h, &a->z);
  fe_sub(&f, &a->y, &a->x);
  fe_add(&g, &a->y, &a->x);
  fe_add(&h, &h, &h);
  fe_sub(&h, &h, &f);
  curvet_edwards25519_from_fractions(a, &e, &f, &g, &h);
  fe_mul(divisor, &a->x, &a->y);
  fe_mul(divisor, divisor, &e);
  fe_mul(divisor, divisor, &f);
  fe_move(divisor, FE_SMALL(1), fe_is_zero(divisor));
}

/* Montgomery's trick: invert the product of all divisors, then peel them off from the last. */
void curvet_ristretto_finish(ristretto_pending *pending, size_t count) {
  CURVET_ASSERT(count >= 1 && count <= RISTRETTO_MAX_PENDING);
  multiply_the_rest(pending, count);
  fe divisors[RISTRETTO_MAX_PENDING], earlier[RISTRETTO_MAX_PENDING], all = {{1}};
  for (size_t i = 0; i < count; i++) {
    double_for_encoding(&pending[i].half.point, &divisors[i]);
    earlier[i] = all;
    fe_mul(&all, &all, &divisors[i]);
  }
  fe_invert(&all, &all);
  fe_mul(&all, &all, &FE_INVSQRT_A_MINUS_D);
  for (size_t i = count; i-- != 0;) {
    fe_mul(&earlier[i], &earlier[i], &all);
    encode_with_root(pending[i].out, &pending[i].half.point, &earlier[i]);
    fe_mul(&all, &all, &divisors[i]);
  }
  curvet_wipe(divisors, sizeof divisors);
  curvet_wipe(earlier, sizeof earlier);
  curvet_wipe(pending, count * sizeof *pending);
}

void curvet_ristretto_mul_to_bytes(uint8_t out[RISTRETTO_BYTES], const edwards_point *a,
                                   const scalar *k) {
  ristretto_pending pending;
  curvet_ristretto_start_mul(&pending, out, a, k);
  curvet_ristretto_finish(&pending, 1);
}

static void map(edwards_point *point, const uint8_t in[FE_BYTES]) {
  fe t, r, u, v, s, n;
  fe_from_bytes(&t, in);
  fe_square(&r, &t);
  fe_mul(&r, &r, &FE_SQRT_M1);
  fe_add(&u, &r, FE_SMALL(1));
  fe_mul(&u, &u, &FE_1_MINUS_D_SQUARED);
  fe_mul(&v, &r, &FE_D);
  fe_add(&v, &v, FE_SMALL(1));
  fe_add(&n, &r, &FE_D);
  fe_mul(&v, &v, &n);
  fe_negate(&v, &v); /* (-1 - r d) (r + d) */
  limb was_square = fe_sqrt_ratio(&s, &u, &v);

  fe_mul(&t, &t, &s);
  fe_negate_if(&t, ~fe_is_odd(&t)); /* -|s t| */
  fe_move(&s, &t, ~was_square);
  fe_negate(&n, FE_SMALL(1));
  fe_move(&n, &r, ~was_square); /* c */
  fe_sub(&r, &r, FE_SMALL(1));
  fe_mul(&n, &n, &r);
  fe_mul(&n, &n, &FE_SQUARE_OF_D_MINUS_1);
  fe_sub(&n, &n, &v);

  fe_mul(&v, &v, &s);
  fe_add(&v, &v, &v);                  /* w0 */
  fe_mul(&n, &n, &FE_SQRT_AD_MINUS_1); /* w1 */
  fe_square(&s, &s);
  fe_sub(&u, FE_SMALL(1), &s); /* w2 */
  fe_add(&s, FE_SMALL(1), &s); /* w3 */
  curvet_edwards25519_from_fractions(point, &v, &n, &u, &s);
}

void curvet_ristretto_from_uniform(edwards_point *r, const uint8_t in[2 * FE_BYTES]) {
  edwards_point second;
  map(r, in);
  map(&second, in + FE_BYTES);
  curvet_edwards25519_add(r, r, &second);
  curvet_wipe(&second, sizeof second);
}

curvet_status curvet_ristretto_hash(edwards_point *r, const uint8_t *message, size_t message_len,
                                    const uint8_t *dst, size_t dst_len) {
  uint8_t uniform[2 * FE_BYTES] = {0}; /* zeros map to the identity */
  curvet_status status =
      curvet_expand_message_xmd(uniform, sizeof uniform, &curvet_hash_sha512,
                                &(message_part){message, message_len}, 1, dst, dst_len);
  curvet_ristretto_from_uniform(r, uniform);
  curvet_wipe(uniform, sizeof uniform);
  return status;
}
