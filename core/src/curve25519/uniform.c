#include "curve25519/uniform.h"

#include "base/bytes.h"
#include "curve25519/constants.h"
#include "curvet/sha2.h"

#define SPARE_BITS 0xC0 /* of the last byte of each 32 */

/* The random choices of one try: a SHA-512 digest. */
typedef struct {
  uint8_t candidate[FE_BYTES];
  uint8_t torsion, sign, spare, unused[29];
} choices;

_Static_assert(sizeof(choices) == CURVET_SHA512_SIZE, "one digest");

typedef enum { FOR_ELLIGATOR_2, FOR_KEY, FOR_DISGUISE, FOR_SAMPLER } purpose;

static void draw(choices *c, const uint8_t seed[CURVET_X25519_UNIFORM_SEED_SIZE], purpose use,
                 uint32_t attempt) {
  static const uint8_t label[] = "curvet x25519 uniform choices v1";
  uint8_t position[5] = {(uint8_t)use};
  store_le32(position + 1, attempt);
  curvet_sha512_state hash;
  curvet_sha512_init(&hash);
  curvet_sha512_update(&hash, label, sizeof label - 1);
  curvet_sha512_update(&hash, seed, CURVET_X25519_UNIFORM_SEED_SIZE);
  curvet_sha512_update(&hash, position, sizeof position);
  curvet_sha512_final((uint8_t *)c, &hash);
}

static bool is_size(size_t size) {
  return size == CURVET_X25519_ELLIGATOR_2_SIZE || size == CURVET_X25519_ELLIGATOR_SQUARED_SIZE;
}

static void map_string(edwards_point *r, const uint8_t string[FE_BYTES]) {
  fe element;
  limbs_from_le(element.limbs, FE_LIMBS, string, FE_BYTES);
  element.limbs[FE_LIMBS - 1] &= ~(limb)0 >> 2;
  curvet_elligator2_map(r, &element);
}

void curvet_elligator_decode(edwards_point *r, const uint8_t *encoded, size_t size) {
  map_string(r, encoded);
  if (size == CURVET_X25519_ELLIGATOR_SQUARED_SIZE) {
    edwards_point second;
    map_string(&second, encoded + FE_BYTES);
    curvet_edwards25519_add(r, r, &second);
  }
}

/* Writes the string of `point`, if it has one. A try that fails is discarded, so its failure may
 * be known. */
static bool try_to_write(uint8_t string[FE_BYTES], const edwards_point *point, const choices *c) {
  if (!ct_reveal((uint32_t)curvet_elligator2_has_preimage(point))) return false;
  curvet_elligator2_preimage(string, point);
  string[FE_BYTES - 1] |= c->spare & SPARE_BITS;
  return true;
}

/* Random strings decode to the whole curve, so a point that stayed in the prime subgroup would
 * stand out. X25519 sees neither the added point of small order nor the sign. */
static void disguise(edwards_point *point, const choices *c) {
  edwards_table torsion;
  curvet_edwards25519_make_table(&torsion, &EDWARDS_TORSION);
  curvet_edwards25519_add_multiple(point, &torsion, c->torsion & 7);
  edwards_negate_if(point, limb_mask(c->sign & 1));
}

/* A point has at most one string, so no further rejection is needed to make the draw uniform. */
void curvet_elligator_squared_sample(uint8_t encoded[CURVET_X25519_ELLIGATOR_SQUARED_SIZE],
                                     const edwards_point *point,
                                     const uint8_t seed[CURVET_X25519_UNIFORM_SEED_SIZE]) {
  choices c;
  edwards_point rest;
  uint32_t attempt = 0;
  do {
    draw(&c, seed, FOR_SAMPLER, attempt++);
    map_string(&rest, c.candidate);
    edwards_negate_if(&rest, ~(limb)0);
    curvet_edwards25519_add(&rest, &rest, point);
  } while (!try_to_write(encoded + FE_BYTES, &rest, &c));
  bytes_copy(encoded, c.candidate, FE_BYTES);
  curvet_wipe(&c, sizeof c);
  curvet_wipe(&rest, sizeof rest);
}

/* Finds a point with that u, and reveals whether it is on the curve and of large order. */
static bool read_point(edwards_point *r, const uint8_t u[FE_BYTES]) {
  edwards_point cleared;
  limb on_curve = curvet_montgomery25519_decode(r, u);
  edwards_clear_cofactor(&cleared, r);
  return ct_reveal((uint32_t)(on_curve & ~fe_is_zero(&cleared.x))); /* the call fails in public */
}

/* The disguised public key for the candidate in `c`. */
static void make_public(edwards_point *r, const edwards_point *base, const choices *c) {
  scalar k;
  scalar_from_clamped(&k, c->candidate);
  if (base == NULL) {
    curvet_edwards25519_mulgen(r, &k);
  } else {
    curvet_edwards25519_mul(r, base, &k);
  }
  disguise(r, c);
  curvet_wipe(&k, sizeof k);
}

curvet_status curvet_x25519_uniform_keygen(uint8_t private_key[CURVET_X25519_PRIVATE_KEY_SIZE],
                                           uint8_t *encoded, size_t size, const uint8_t *base,
                                           const uint8_t seed[CURVET_X25519_UNIFORM_SEED_SIZE]) {
  if (!is_size(size)) return CURVET_BAD_ARGUMENT;
  edwards_point given, point;
  if (base != NULL && !read_point(&given, base)) {
    bytes_fill(private_key, 0, CURVET_X25519_PRIVATE_KEY_SIZE);
    bytes_fill(encoded, 0, size);
    return CURVET_BAD_POINT;
  }
  const edwards_point *multiplied = base != NULL ? &given : NULL;
  choices c;
  if (size == CURVET_X25519_ELLIGATOR_2_SIZE) {
    /* Each try takes a new key: new disguises for the old one would bias the strings. */
    uint32_t attempt = 0;
    do {
      draw(&c, seed, FOR_ELLIGATOR_2, attempt++);
      make_public(&point, multiplied, &c);
    } while (!try_to_write(encoded, &point, &c));
  } else {
    draw(&c, seed, FOR_KEY, 0);
    make_public(&point, multiplied, &c);
    curvet_elligator_squared_sample(encoded, &point, seed);
  }
  bytes_copy(private_key, c.candidate, CURVET_X25519_PRIVATE_KEY_SIZE);
  curvet_wipe(&c, sizeof c);
  curvet_wipe(&point, sizeof point);
  return CURVET_OK;
}

curvet_status curvet_x25519_uniform_encode(uint8_t encoded[CURVET_X25519_ELLIGATOR_SQUARED_SIZE],
                                           const uint8_t point[CURVET_X25519_POINT_SIZE],
                                           const uint8_t seed[CURVET_X25519_UNIFORM_SEED_SIZE]) {
  edwards_point lifted;
  if (!read_point(&lifted, point)) {
    bytes_fill(encoded, 0, CURVET_X25519_ELLIGATOR_SQUARED_SIZE);
    return CURVET_BAD_POINT;
  }
  choices c;
  draw(&c, seed, FOR_DISGUISE, 0);
  disguise(&lifted, &c);
  curvet_elligator_squared_sample(encoded, &lifted, seed);
  curvet_wipe(&c, sizeof c);
  return CURVET_OK;
}

curvet_status curvet_x25519_uniform_decode(uint8_t point[CURVET_X25519_POINT_SIZE],
                                           const uint8_t *encoded, size_t size) {
  if (!is_size(size)) return CURVET_BAD_ARGUMENT;
  scalar eighth = {{1}};
  for (int i = 0; i < 3; i++) curvet_scalar25519_halve(&eighth, &eighth);
  edwards_point decoded;
  curvet_elligator_decode(&decoded, encoded, size);
  edwards_clear_cofactor(&decoded, &decoded);
  curvet_edwards25519_mul(&decoded, &decoded, &eighth);
  curvet_montgomery25519_encode(point, &decoded);
  return CURVET_OK;
}

curvet_status curvet_x25519_uniform_exchange(
    uint8_t secret[CURVET_X25519_UNIFORM_SECRET_SIZE],
    const uint8_t private_key[CURVET_X25519_PRIVATE_KEY_SIZE], const uint8_t *ours,
    const uint8_t *theirs, size_t size, bool initiator) {
  static const uint8_t label[] = "curvet x25519 uniform exchange v1";
  if (!is_size(size)) return CURVET_BAD_ARGUMENT;
  edwards_point point;
  scalar k;
  uint8_t bytes[CURVET_SHA512_SIZE];
  curvet_elligator_decode(&point, theirs, size);
  scalar_from_clamped(&k, private_key); /* a multiple of 8, which removes the disguise */
  curvet_edwards25519_mul(&point, &point, &k);
  curvet_montgomery25519_encode(bytes, &point);
  uint32_t valid = ~(uint32_t)fe_is_zero(&point.x);

  curvet_sha512_state hash;
  curvet_sha512_init(&hash);
  curvet_sha512_update(&hash, label, sizeof label - 1);
  curvet_sha512_update(&hash, initiator ? ours : theirs, size);
  curvet_sha512_update(&hash, initiator ? theirs : ours, size);
  curvet_sha512_update(&hash, bytes, FE_BYTES);
  curvet_sha512_final(bytes, &hash);
  for (size_t i = 0; i < CURVET_X25519_UNIFORM_SECRET_SIZE; i++) secret[i] = bytes[i] & valid;
  curvet_wipe(&point, sizeof point);
  curvet_wipe(&k, sizeof k);
  curvet_wipe(bytes, sizeof bytes);
  return ct_status(valid, CURVET_BAD_POINT);
}
