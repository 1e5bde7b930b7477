/* Random strings decode to the whole curve, so a point that stayed in the subgroup would stand out.
 * Encoding adds T half of the time, by a bit that is drawn once; decoding removes it. */
#include "base/bytes.h"
#include "gls254/keys.h"
#include "gls254/scalar.h"

/* The choices for `seed` and a compressed point, or the generator if that is NULL. Absorbing the
 * point keeps a seed that is used twice by mistake from giving two strings the same u. */
static void start_choices(curvet_shake_state *choices, uint8_t purpose, const uint8_t *point,
                          const uint8_t seed[CURVET_GLS254_UNIFORM_SEED_SIZE]) {
  static const uint8_t label[] = "curvet gls254 uniform choices v1";
  curvet_shake256_init(choices);
  curvet_shake_absorb(choices, label, sizeof label - 1);
  curvet_shake_absorb(choices, seed, CURVET_GLS254_UNIFORM_SEED_SIZE);
  if (point != NULL) curvet_shake_absorb(choices, point, CURVET_GLS254_POINT_SIZE);
  curvet_shake_absorb(choices, &purpose, 1);
}

enum { FOR_KEYGEN, FOR_ENCODE };

static uint32_t draw_mask(curvet_shake_state *choices) {
  uint8_t byte;
  curvet_shake_squeeze(&byte, 1, choices);
  return ct_mask32(byte & 1);
}

/* For a point other than the neutral and T. One try in four succeeds. */
static void sample(uint8_t encoded[CURVET_GLS254_UNIFORM_SIZE], const gls254_point *point,
                   curvet_shake_state *choices) {
  gls254_tries tries;
  do {
    curvet_shake_squeeze((uint8_t *)&tries, sizeof tries, choices);
  } while (!gls254()->sample(encoded, point, &tries));
  curvet_wipe(&tries, sizeof tries);
}

/* Reveals whether it fails, as the caller must know that before it can start the sampler. */
static curvet_status make_key(uint8_t private_key[CURVET_GLS254_SCALAR_SIZE], gls254_point *point,
                              const uint8_t *base, curvet_shake_state *choices) {
  if (base != NULL && !ct_reveal(gls254()->decode(point, base, 0))) return CURVET_BAD_POINT;
  curvet_shake_squeeze(private_key, CURVET_GLS254_SCALAR_SIZE, choices);
  curvet_gls254_multiply(point, base != NULL ? point : NULL, private_key);
  uint8_t product[CURVET_GLS254_POINT_SIZE];
  bool finite = ct_reveal(gls254()->encode(product, point)); /* false for one seed in 2^253 */
  curvet_wipe(product, sizeof product);
  return finite ? CURVET_OK : CURVET_BAD_SCALAR;
}

curvet_status curvet_gls254_uniform_keygen(uint8_t private_key[CURVET_GLS254_SCALAR_SIZE],
                                           uint8_t encoded[CURVET_GLS254_UNIFORM_SIZE],
                                           const uint8_t *base,
                                           const uint8_t seed[CURVET_GLS254_UNIFORM_SEED_SIZE]) {
  curvet_shake_state choices;
  gls254_point point;
  start_choices(&choices, FOR_KEYGEN, base, seed);
  curvet_status status = make_key(private_key, &point, base, &choices);
  if (status == CURVET_OK) {
    gls254()->add_torsion_if(&point, draw_mask(&choices));
    sample(encoded, &point, &choices);
  } else {
    bytes_fill(private_key, 0, CURVET_GLS254_SCALAR_SIZE);
    bytes_fill(encoded, 0, CURVET_GLS254_UNIFORM_SIZE);
  }
  curvet_wipe(&choices, sizeof choices);
  curvet_wipe(&point, sizeof point);
  return status;
}

curvet_status curvet_gls254_uniform_encode(uint8_t encoded[CURVET_GLS254_UNIFORM_SIZE],
                                           const uint8_t point[CURVET_GLS254_POINT_SIZE],
                                           const uint8_t seed[CURVET_GLS254_UNIFORM_SEED_SIZE]) {
  curvet_shake_state choices;
  gls254_point disguised;
  start_choices(&choices, FOR_ENCODE, point, seed);
  /* The call fails in public. It must, for the neutral: that has no string to be found. */
  bool valid = ct_reveal(gls254()->decode(&disguised, point, draw_mask(&choices)));
  if (valid) {
    sample(encoded, &disguised, &choices);
  } else {
    bytes_fill(encoded, 0, CURVET_GLS254_UNIFORM_SIZE);
  }
  curvet_wipe(&choices, sizeof choices);
  curvet_wipe(&disguised, sizeof disguised);
  return valid ? CURVET_OK : CURVET_BAD_POINT;
}

/* Returns the mask of whether the point is other than the neutral. */
static uint32_t decode(gls254_point *r, uint8_t compressed[CURVET_GLS254_POINT_SIZE],
                       const uint8_t encoded[CURVET_GLS254_UNIFORM_SIZE]) {
  uint32_t in_subgroup = gls254()->map_and_add(r, encoded);
  gls254()->add_torsion_if(r, ~in_subgroup);
  return gls254()->encode(compressed, r);
}

void curvet_gls254_uniform_decode(uint8_t point[CURVET_GLS254_POINT_SIZE],
                                  const uint8_t encoded[CURVET_GLS254_UNIFORM_SIZE]) {
  gls254_point decoded;
  (void)decode(&decoded, point, encoded);
  curvet_wipe(&decoded, sizeof decoded);
}

curvet_status curvet_gls254_uniform_exchange(uint8_t secret[CURVET_GLS254_SECRET_SIZE],
                                             const uint8_t private_key[CURVET_GLS254_SCALAR_SIZE],
                                             const uint8_t ours[CURVET_GLS254_UNIFORM_SIZE],
                                             const uint8_t theirs[CURVET_GLS254_UNIFORM_SIZE],
                                             bool initiator) {
  static const uint8_t label[] = "curvet gls254 uniform exchange v1";
  curvet_shake_state transcript;
  curvet_shake256_init(&transcript);
  curvet_shake_absorb(&transcript, label, sizeof label - 1);
  curvet_shake_absorb(&transcript, initiator ? ours : theirs, CURVET_GLS254_UNIFORM_SIZE);
  curvet_shake_absorb(&transcript, initiator ? theirs : ours, CURVET_GLS254_UNIFORM_SIZE);
  gls254_point peer;
  uint8_t public_key[CURVET_GLS254_POINT_SIZE];
  uint32_t valid = decode(&peer, public_key, theirs);
  return curvet_gls254_agree(secret, &transcript, &peer, valid, private_key);
}
