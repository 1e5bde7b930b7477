/* e(C, W) / e(T, S) = e(C, S)^a. The client finds a by baby steps and giant steps. */
#include "bls12_381/fp12.h"
#include "protocols/pin/common.h"

curvet_status curvet_pin_recovery_hint(uint8_t hint[CURVET_PIN_HINT_SIZE],
                                       const uint8_t record[CURVET_PIN_RECORD_SIZE],
                                       const curvet_pin_identity *identity) {
  if (!curvet_pin_identity_fits(identity)) return pin_output(CURVET_BAD_ARGUMENT, hint, GT_SIZE);
  struct {
    pin_g1 c;
    pin_g2 w;
    pin_gt v;
  } s;
  curvet_pin_client_point(&s.c, identity);
  curvet_pin_load_g2(&s.w, record);
  curvet_bls12_381_pairing(&s.v, &s.c, &s.w, 1);
  curvet_bls12_381_gt_encode(hint, &s.v);
  curvet_wipe(&s, sizeof s);
  return CURVET_OK;
}

/* For each length from 4: the bound on a, and the number of baby steps. */
static const struct {
  uint32_t bound, stride;
} SEARCHES[] = {{20000, 128}, {200000, 512}, {2000000, 1024}, {20000000, 4096}, {200000000, 8192}};

/* Takes from both halves, since an element and its inverse share the first. */
static uint64_t fingerprint(const pin_gt *a) { return a->opaque[0] ^ a->opaque[36]; }

/* Returns the logarithm of `target`, if that is below `bound`. Every giant step is taken, and
 * compared with every baby step. */
static uint32_t search(const pin_gt *base, const pin_gt *target, uint32_t bound, uint32_t stride,
                       uint64_t *baby_steps) {
  fp12 power, giant_step;
  fp12_set_one(&power);
  for (uint32_t j = 0; j < stride; j++) {
    baby_steps[j] = fingerprint((const pin_gt *)&power);
    fp12_mul(&power, &power, (const fp12 *)base);
  }
  fp12_conjugate(&giant_step, &power);
  power = *(const fp12 *)target;
  uint32_t found = 0;
  /* The barrier keeps a compiler from dividing to count the rounds. */
  for (uint32_t start = 0; start < bound; start = ct_barrier32(start + stride)) {
    const uint64_t print = fingerprint((const pin_gt *)&power);
    for (uint32_t j = 0; j < stride; j++) {
      found |= (uint32_t)ct_is_zero64(print ^ baby_steps[j]) & (start + j);
    }
    fp12_mul(&power, &power, &giant_step);
  }
  curvet_wipe(&power, sizeof power);
  return found;
}

curvet_status curvet_pin_recover(uint8_t pin[CURVET_PIN_MAX_DIGITS], size_t *pin_len,
                                 const curvet_pin_identity *identity,
                                 const uint8_t token[CURVET_PIN_TOKEN_SIZE],
                                 const uint8_t hint[CURVET_PIN_HINT_SIZE], size_t max_digits,
                                 curvet_pin_recovery_scratch *scratch) {
  curvet_wipe(pin, CURVET_PIN_MAX_DIGITS);
  *pin_len = 0;
  if (!curvet_pin_identity_fits(identity) || max_digits < CURVET_PIN_MIN_DIGITS ||
      max_digits > CURVET_PIN_MAX_DIGITS) {
    return CURVET_BAD_ARGUMENT;
  }
  struct {
    pin_g1 point;
    pin_gt target, power;
    pin_scalar a;
    uint32_t value;
  } s;
  curvet_status status = CURVET_BAD_POINT;
  if (pin_ok(curvet_bls12_381_g1_decode(&s.point, token, G1_SIZE)) &&
      pin_ok(curvet_bls12_381_gt_decode(&s.target, hint))) {
    pin_g2 server_point;
    pin_gt base;
    curvet_pin_server_point(&server_point, identity->realm, identity->realm_len);
    curvet_bls12_381_g1_neg(&s.point, &s.point);
    curvet_bls12_381_pairing(&s.power, &s.point, &server_point, 1);
    curvet_bls12_381_gt_mul(&s.target, &s.target, &s.power);
    curvet_pin_client_point(&s.point, identity);
    curvet_bls12_381_pairing(&base, &s.point, &server_point, 1);

    const size_t row = max_digits - CURVET_PIN_MIN_DIGITS;
    s.value = search(&base, &s.target, SEARCHES[row].bound, SEARCHES[row].stride, scratch->opaque);
    curvet_pin_small_scalar(&s.a, s.value);
    curvet_bls12_381_gt_pow(&s.power, &base, &s.a);
    if (pin_holds(curvet_bls12_381_gt_equal(&s.power, &s.target))) {
      *pin_len = curvet_pin_digits(pin, s.value);
    }
    status = *pin_len == 0 ? CURVET_BAD_TAG : CURVET_OK;
  }
  curvet_wipe(&s, sizeof s);
  return status;
}
