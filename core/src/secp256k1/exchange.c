/* The key exchange of BIP-324. */
#include "curvet/sha2.h"
#include "secp256k1/curve.inc"

enum {
  KEY_SIZE = CURVET_SECP256K1_PRIVATE_KEY_SIZE,
  SECRET_SIZE = CURVET_SECP256K1_SECRET_SIZE,
  STRING_SIZE = CURVET_SECP256K1_UNIFORM_SIZE,
  SEED_SIZE = CURVET_SECP256K1_UNIFORM_SEED_SIZE,
};

static limb is_private_key(const uint8_t key[KEY_SIZE]) {
  limb k[FE_LIMBS];
  limbs_from_be(k, FE_LIMBS, key, KEY_SIZE);
  limb valid = limbs_less(k, ORDER, FE_LIMBS) & ~limbs_is_zero(k, FE_LIMBS);
  curvet_wipe(k, sizeof k);
  return valid;
}

/* r = key r, four bits at a time. */
static void point_mul(point *r, const uint8_t key[KEY_SIZE]) {
  enum { WINDOW = 4, MULTIPLES = 1 << WINDOW };
  struct {
    point multiples[MULTIPLES], chosen;
  } s;
  point_set_identity(&s.multiples[0]);
  for (size_t i = 1; i < MULTIPLES; i++) point_add(&s.multiples[i], &s.multiples[i - 1], r);
  point_set_identity(r);
  for (size_t i = 0; i < 2 * KEY_SIZE; i++) {
    limb digit = i % 2 == 0 ? key[i / 2] >> WINDOW : key[i / 2] & (MULTIPLES - 1);
    s.chosen = s.multiples[0];
    for (limb j = 1; j < MULTIPLES; j++) {
      point_move(&s.chosen, &s.multiples[j], limb_is_zero(limb_barrier(digit ^ j)));
    }
    point_double_times(r, WINDOW);
    point_add(r, r, &s.chosen);
  }
  curvet_wipe(&s, sizeof s);
}

/* Starts BIP-340's tagged hash. */
static void start_tagged_hash(curvet_sha256_state *hash, const uint8_t *tag, size_t tag_len) {
  uint8_t digest[CURVET_SHA256_SIZE];
  curvet_sha256(digest, tag, tag_len);
  curvet_sha256_init(hash);
  for (int i = 0; i < 2; i++) curvet_sha256_update(hash, digest, sizeof digest);
}

/* Fewer than one digest in 2^127 is no key. It is discarded, so that may be known. */
static void derive_key(uint8_t key[KEY_SIZE], const uint8_t seed[SEED_SIZE]) {
  static const uint8_t tag[] = "curvet secp256k1 uniform key v1";
  uint8_t attempt = 0;
  do {
    curvet_sha256_state hash;
    start_tagged_hash(&hash, tag, sizeof tag - 1);
    curvet_sha256_update(&hash, seed, SEED_SIZE);
    curvet_sha256_update(&hash, &attempt, 1);
    curvet_sha256_final(key, &hash);
    attempt++;
  } while (!ct_reveal((uint32_t)is_private_key(key)));
}

/* The caller learns from the status whether `in` is a point. */
static bool decompress(point *r, const uint8_t in[POINT_SIZE]) {
  fraction x = {.bottom = fe_one};
  limb y_is_odd, valid = sec1_read(&x.top, &y_is_odd, in);
  valid &= point_lift(r, &x, y_is_odd);
  curvet_wipe(&x, sizeof x);
  return ct_reveal((uint32_t)valid);
}

curvet_status curvet_secp256k1_uniform_keygen(uint8_t private_key[KEY_SIZE],
                                              uint8_t encoded[STRING_SIZE], const uint8_t *base,
                                              const uint8_t seed[SEED_SIZE]) {
  struct {
    point product;
    fe x, y;
  } s = {.product = GENERATOR};
  bool valid = base == NULL || decompress(&s.product, base);
  if (valid) {
    derive_key(private_key, seed);
    point_mul(&s.product, private_key);
    point_to_affine(&s.x, &s.y, &s.product);
    curvet_secp256k1_sample(encoded, &s.x, fe_sgn0(&s.y), seed);
  } else {
    bytes_fill(private_key, 0, KEY_SIZE);
    bytes_fill(encoded, 0, STRING_SIZE);
  }
  curvet_wipe(&s, sizeof s);
  return valid ? CURVET_OK : CURVET_BAD_POINT;
}

/* Gives the status of `key`, and clears `result` if that is a failure. */
static curvet_status release(uint8_t result[SECRET_SIZE], const uint8_t key[KEY_SIZE]) {
  uint32_t valid = (uint32_t)is_private_key(key);
  for (size_t i = 0; i < SECRET_SIZE; i++) result[i] &= (uint8_t)valid;
  return ct_status(valid, CURVET_BAD_SCALAR);
}

static void shared_x(uint8_t x[FE_SIZE], const uint8_t key[KEY_SIZE],
                     const uint8_t theirs[STRING_SIZE]) {
  struct {
    fe pair[2], x, y;
    point product;
  } s;
  read_pair(s.pair, theirs);
  swiftec_map(&s.product, &s.pair[0], &s.pair[1]);
  point_mul(&s.product, key);
  point_to_affine(&s.x, &s.y, &s.product);
  fe_write(x, &s.x);
  curvet_wipe(&s, sizeof s);
}

curvet_status curvet_secp256k1_uniform_ecdh(uint8_t x[SECRET_SIZE],
                                            const uint8_t private_key[KEY_SIZE],
                                            const uint8_t theirs[STRING_SIZE]) {
  shared_x(x, private_key, theirs);
  return release(x, private_key);
}

curvet_status curvet_secp256k1_uniform_exchange(uint8_t secret[SECRET_SIZE],
                                                const uint8_t private_key[KEY_SIZE],
                                                const uint8_t ours[STRING_SIZE],
                                                const uint8_t theirs[STRING_SIZE], bool initiator) {
  static const uint8_t tag[] = "bip324_ellswift_xonly_ecdh";
  curvet_sha256_state hash;
  start_tagged_hash(&hash, tag, sizeof tag - 1);
  curvet_sha256_update(&hash, initiator ? ours : theirs, STRING_SIZE);
  curvet_sha256_update(&hash, initiator ? theirs : ours, STRING_SIZE);
  shared_x(secret, private_key, theirs);
  curvet_sha256_update(&hash, secret, FE_SIZE);
  curvet_sha256_final(secret, &hash);
  return release(secret, private_key);
}
