/* Multiples of any points, with one in each lane, by the windows of curvet_edwards25519_mul. The
 * including file has a header of lanes, and names the kernel MUL_MANY. */
#include "base/stack.h"
#include "curve25519/back_end.h"
#include "curve25519/constants.h"
#include "curve25519/x86_64/doubling.inc"

/* Factors, of sizes 2, 3, 1 and 1. */
typedef struct {
  fe_lanes y_plus_x, y_minus_x, t_2d, z;
} lane_addend;

typedef struct {
  lane_points sums;
  lane_addend addend, multiples[EDWARDS_TABLE_SIZE + 1]; /* from 0 */
  fe_lanes two_d;
  _Alignas(64) limb is_wanted[EDWARDS_TABLE_SIZE + 1][LANES]; /* masks */
  fe reduced;
} workspace;

/* Puts `a` in one lane of w->sums.limbs. */
LANES_INLINE void put_element(workspace *w, size_t lane, const fe *a) {
  fe_to_bytes((uint8_t *)&w->reduced, a);
  for (size_t i = 0; i < FE_LIMBS; i++) w->sums.limbs[i][lane] = w->reduced.limbs[i];
}

static LANES_TARGET void load_points(workspace *w, edwards_product *const lanes[LANES]) {
  fe_lanes *const elements[] = {&w->sums.x, &w->sums.y, &w->sums.z, &w->sums.t, &w->two_d};
  for (size_t i = 0; i < 5; i++) {
    for (size_t j = 0; j < LANES; j++) {
      put_element(w, j, i < 4 ? (const fe *)&lanes[j]->point + i : &FE_2D);
    }
    lanes_from_limbs(elements[i], (const limb *)w->sums.limbs, LANES);
  }
}

static CURVET_NOINLINE LANES_TARGET void make_addend(lane_addend *r, const workspace *w) {
  make_factors(&r->y_plus_x, &r->y_minus_x, &w->sums.y, &w->sums.x);
  r->z = w->sums.z;
  r->t_2d = w->sums.t;
  lanes_make_factor(&r->z);
  lanes_make_factor(&r->t_2d);
  lanes_mul(&r->t_2d, &r->t_2d, &w->two_d);
  lanes_make_factor(&r->t_2d);
}

/* Adds w->addend, or subtracts it in the lanes that w->sums.found calls negative. */
static CURVET_NOINLINE LANES_TARGET void add_signed(workspace *w) {
  const vector negative = *(const vector *)w->sums.found.negative;
  EACH_DIGIT(i) {
    const vector plus = w->addend.y_plus_x.digits[i], minus = w->addend.y_minus_x.digits[i];
    const vector swap = (plus ^ minus) & negative;
    w->sums.y_plus_x.digits[i] = plus ^ swap;
    w->sums.y_minus_x.digits[i] = minus ^ swap;
  }
  w->sums.t_2d = w->addend.t_2d;
  negate_addends(&w->sums);
  lanes_make_factor(&w->sums.z);
  lanes_mul(&w->sums.z, &w->sums.z, &w->addend.z);
  accumulate(&w->sums);
}

static void read_digits(workspace *w, edwards_product *const lanes[LANES], size_t position) {
  for (size_t j = 0; j < LANES; j++) {
    const limb digit = (limb)edwards_digit(&lanes[j]->k, position), negative = limb_sign(digit);
    const limb magnitude = (digit ^ negative) - negative;
    w->sums.found.negative[j] = negative;
    for (size_t i = 0; i <= EDWARDS_TABLE_SIZE; i++)
      w->is_wanted[i][j] = limb_is_zero(magnitude ^ i);
  }
}

/* Reads every multiple, and keeps the wanted one of each lane in w->addend. */
static CURVET_NOINLINE LANES_TARGET void look_up(workspace *w) {
  for (size_t at = 0; at < sizeof(lane_addend) / sizeof(vector); at++) {
    vector found = {0};
    _Pragma("GCC unroll 9") for (size_t i = 0; i <= EDWARDS_TABLE_SIZE; i++) {
      found |= ((const vector *)&w->multiples[i])[at] & *(const vector *)w->is_wanted[i];
    }
    ((vector *)&w->addend)[at] = found;
  }
}

static CURVET_NOINLINE LANES_TARGET void mul_lanes(edwards_point r[LANES],
                                                   edwards_product *const lanes[LANES],
                                                   workspace *w) {
  load_points(w, lanes);
  make_addend(&w->addend, w);
  set_identities(&w->sums);
  *(vector *)w->sums.found.negative = (vector){0};
  for (size_t i = 0; i <= EDWARDS_TABLE_SIZE; i++) {
    if (i != 0) add_signed(w);
    make_addend(&w->multiples[i], w);
  }
  set_identities(&w->sums);
  for (size_t i = EDWARDS_DIGITS; i-- != 0;) {
    read_digits(w, lanes, i);
    if (i != EDWARDS_DIGITS - 1) double_times(&w->sums, 4);
    look_up(w);
    add_signed(w);
  }
  store_points(r, &w->sums);
}

LANES_TARGET size_t MUL_MANY(edwards_product *const *products, size_t count) {
  if (count < FEWEST_LANES) return 0;
  struct {
    workspace w;
    edwards_point points[LANES];
  } secret;
  size_t done = 0;
  while (count - done >= FEWEST_LANES) {
    const size_t used = count - done < LANES ? count - done : LANES;
    edwards_product *lanes[LANES];
    for (size_t j = 0; j < LANES; j++) lanes[j] = products[done + (j < used ? j : 0)];
    mul_lanes(secret.points, lanes, &secret.w);
    for (size_t j = 0; j < used; j++) products[done++]->point = secret.points[j];
  }
  curvet_wipe(&secret, sizeof secret);
  curvet_wipe_stack(4096);
  return done;
}
