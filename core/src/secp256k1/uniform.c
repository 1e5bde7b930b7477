/* ElligatorSwift (BIP-324): the inverse of SwiftEC, and the sampler on it. */
#include "curvet/sha2.h"
#include "secp256k1/curve.inc"

enum {
  STRING_SIZE = CURVET_SECP256K1_UNIFORM_SIZE,
  SEED_SIZE = CURVET_SECP256K1_UNIFORM_SEED_SIZE
};

/* The bits of a case: which of two solutions, whether x is to be the map's x3, and the sign. */
enum { SECOND_SOLUTION = 1, AS_X3 = 2, NEGATED = 4 };

/* With g = u^3 + 7, t is (+-z + sqrt(-3) u w) / 2 or its opposite, where
 *
 *   to make x the map's x1 or x2:  w^2 = -g / (u^2 + ux + x^2),  z = (u + 2x) w;
 *   to make x the map's x3:        w^2 = x - u,                  z^2 = -4g - 3 u^2 (x - u).
 *
 * Either way takes two Kronecker symbols and then at most two roots, so both share one path. */
typedef struct {
  limb as_x3, second_solution;
  fe top[2], bottom[2]; /* of w^2 and z^2 */
  fe root[2];           /* w and z */
  fe minus_g, temporary, tested;
} inversion;

/* Each test passes half of the time, whatever x and the case are. A try that fails is discarded
 * with its u, so its failure may be known. */
static bool passes(const inversion *s, limb refused) {
  return ct_reveal((uint32_t)(fe_is_square(&s->tested) & ~refused));
}

/* For x1 or x2, the other of the two must be off the curve: -1 times its y^2 is then a square. */
static bool first_test(inversion *s, const fe *x, const fe *u) {
  fe_add(&s->temporary, u, x);
  fe_sqr(&s->bottom[0], &s->temporary);
  fe_mul(&s->tested, &s->bottom[0], &s->temporary);
  fe_sub(&s->tested, &s->tested, &curve_b);
  fe_sub(&s->top[0], x, u);
  fe_move(&s->tested, &s->top[0], s->as_x3);
  return passes(s, fe_is_zero(&s->tested) | fe_is_zero(u));
}

static bool second_test(inversion *s, const fe *x, const fe *u) {
  curve_y_squared(&s->minus_g, u);
  fe_neg(&s->minus_g, &s->minus_g);
  fe_sqr(&s->temporary, u);
  fe_mul(&s->temporary, &s->temporary, &s->top[0]);
  fe_sub(&s->temporary, &s->minus_g, &s->temporary);
  fe_scale(&s->temporary, &s->temporary, 3);
  fe_add(&s->top[1], &s->temporary, &s->minus_g);
  s->bottom[1] = fe_one;

  fe_mul(&s->temporary, u, x);
  fe_sub(&s->bottom[0], &s->bottom[0], &s->temporary); /* not 0 after the first test */
  fe_mul(&s->tested, &s->minus_g, &s->bottom[0]);
  fe_move(&s->top[0], &s->minus_g, ~s->as_x3);
  fe_move(&s->bottom[0], &fe_one, s->as_x3);
  fe_move(&s->tested, &s->top[1], s->as_x3);
  return passes(s, fe_is_zero(&s->tested) & s->second_solution); /* z = 0 has one solution */
}

static void solve(fe *t, inversion *s, const fe *x, const fe *u) {
  fe *w = &s->root[0], *z = &s->root[1];
  fe_ratio_roots(s->root, s->top, s->bottom, 2);
  fe_add(&s->temporary, x, x);
  fe_add(&s->temporary, &s->temporary, u);
  fe_mul(&s->temporary, &s->temporary, w);
  fe_move(z, &s->temporary, ~s->as_x3);
  fe_neg_if(z, ~s->second_solution);
  fe_mul(t, u, w);
  fe_mul(t, t, &sqrt_minus_3);
  fe_add(t, t, z);
  fe_half(t, t);
}

bool curvet_secp256k1_invert_swiftec(fe *t, const fe *x, const fe *u, limb which) {
  inversion s;
  s.as_x3 = ~limb_is_zero(which & AS_X3);
  s.second_solution = ~limb_is_zero(which & SECOND_SOLUTION);
  bool found = first_test(&s, x, u) && second_test(&s, x, u);
  if (found) {
    solve(t, &s, x, u);
    fe_neg_if(t, ~limb_is_zero(which & NEGATED));
  }
  curvet_wipe(&s, sizeof s);
  return found;
}

/* The sampler's random choices: SHA-256 of a key and a counter. */
typedef struct {
  uint8_t input[CURVET_SHA256_SIZE + 4];
  uint32_t counter;
} stream;

/* The key depends on x, so that a seed that is used again by mistake does not repeat u. */
static void stream_start(stream *s, const uint8_t seed[SEED_SIZE], const fe *x) {
  static const uint8_t label[] = "curvet secp256k1 uniform sampler v1";
  curvet_sha256_state hash;
  fe_write(s->input, x);
  curvet_sha256_init(&hash);
  curvet_sha256_update(&hash, label, sizeof label - 1);
  curvet_sha256_update(&hash, seed, SEED_SIZE);
  curvet_sha256_update(&hash, s->input, FE_SIZE);
  curvet_sha256_final(s->input, &hash);
  s->counter = 0;
}

static void stream_next(uint8_t out[CURVET_SHA256_SIZE], stream *s) {
  store_be32(s->input + CURVET_SHA256_SIZE, s->counter++);
  curvet_sha256(out, s->input, sizeof s->input);
}

/* Every (u, case) is as likely as any other, and so is every string of the point. */
void curvet_secp256k1_sample(uint8_t encoded[STRING_SIZE], const fe *x, limb y_is_odd,
                             const uint8_t seed[SEED_SIZE]) {
  struct {
    stream choices;
    uint8_t cases[CURVET_SHA256_SIZE];
    fe u, t;
  } s;
  stream_start(&s.choices, seed, x);
  for (size_t tries = 0;; tries++) {
    size_t next_case = tries % sizeof s.cases;
    if (next_case == 0) stream_next(s.cases, &s.choices);
    stream_next(encoded, &s.choices);
    (void)fe_read(&s.u, encoded);
    if (curvet_secp256k1_invert_swiftec(&s.t, x, &s.u, s.cases[next_case] & 7)) break;
  }
  fe_neg_if(&s.t, fe_sgn0(&s.t) ^ y_is_odd);
  fe_write(encoded + FE_SIZE, &s.t);
  curvet_wipe(&s, sizeof s);
}

curvet_status curvet_secp256k1_uniform_encode(uint8_t encoded[STRING_SIZE],
                                              const uint8_t in[POINT_SIZE],
                                              const uint8_t seed[SEED_SIZE]) {
  struct {
    fe x, yy;
    limb y_is_odd;
  } s;
  limb well_formed = sec1_read(&s.x, &s.y_is_odd, in);
  curve_y_squared(&s.yy, &s.x);
  /* The caller learns this from the status. */
  bool valid = ct_reveal((uint32_t)(well_formed & fe_is_square(&s.yy)));
  if (valid) {
    curvet_secp256k1_sample(encoded, &s.x, s.y_is_odd, seed);
  } else {
    bytes_fill(encoded, 0, STRING_SIZE);
  }
  curvet_wipe(&s, sizeof s);
  return valid ? CURVET_OK : CURVET_BAD_POINT;
}

void curvet_secp256k1_uniform_decode(uint8_t out[POINT_SIZE], const uint8_t encoded[STRING_SIZE]) {
  fe pair[2];
  read_pair(pair, encoded);
  curvet_secp256k1_map_swiftec(out, pair);
  curvet_wipe(pair, sizeof pair);
}
