/* Many verifications as one: each equation is raised to a random 64-bit power, and all are
 * multiplied (Bellare, Garay and Rabin's small-exponent test). The signatures then share one
 * pairing, and all pairings share one Miller loop and one final exponentiation. */
#include "base/bytes.h"
#include "bls12_381/signatures/suite.h"
#include "curvet/sha2.h"

enum {
  WEIGHT_BITS = 64,
  WEIGHT_LIMBS = LIMBS_FOR(WEIGHT_BITS),
  BUCKETS = 64,  /* enough for 500 signatures; more would save under 1% */
  RUN_LENGTH = 8 /* a failed batch is tried again in runs, and a failed run item by item */
};

/* The well-formed items, in the caller's scratch memory. */
typedef struct {
  const variant *variant;
  size_t count;
  miller_pair *pairs; /* key and message, times the weight; one more at the end */
  uint8_t *signatures;
  void *buckets;
  limb *weights;
  size_t *indices; /* into the caller's arrays */
} batch;

#define BYTES_PER_ITEM (sizeof(miller_pair) + sizeof(g2) + WEIGHT_BITS / 8 + sizeof(size_t))
#define FIXED_BYTES (sizeof(miller_pair) + BUCKETS * sizeof(g2) + SCRATCH_SLACK)

size_t curvet_bls_batch_scratch_size(size_t count) {
  if (count > (SIZE_MAX - FIXED_BYTES) / BYTES_PER_ITEM) return SIZE_MAX;
  return FIXED_BYTES + count * BYTES_PER_ITEM;
}

static void lay_out(batch *b, void *scratch, size_t capacity) {
  b->pairs = (miller_pair *)align_scratch(scratch);
  b->signatures = (uint8_t *)(b->pairs + capacity + 1);
  b->buckets = b->signatures + capacity * sizeof(g2);
  b->weights = (limb *)((g2 *)b->buckets + BUCKETS);
  b->indices = (size_t *)(b->weights + capacity * WEIGHT_LIMBS);
}

static void *signature_at(const batch *b, size_t i) {
  return b->signatures + i * b->variant->signatures->point_size;
}

/* Odd, so never 0: 63 random bits. */
static void draw_weight(limb *weight, const uint8_t seed[CURVET_BLS_BATCH_SEED_SIZE],
                        size_t index) {
  uint8_t block[CURVET_BLS_BATCH_SEED_SIZE + 8];
  bytes_copy(block, seed, CURVET_BLS_BATCH_SEED_SIZE);
  store_le64(block + CURVET_BLS_BATCH_SEED_SIZE, index);
  curvet_sha256(block, block, sizeof block);
  limbs_from_le(weight, WEIGHT_LIMBS, block, WEIGHT_BITS / 8);
  weight[0] |= 1;
}

/* Takes an item into the batch, unless it fails without a pairing. The signature's subgroup is
 * checked here, since the loop sees only the sum. */
static curvet_status admit(batch *b, const scheme *s, const curvet_bls_batch_item *item,
                           size_t index, const uint8_t *seed) {
  const variant *v = b->variant;
  const prepared_key *prepared = (const prepared_key *)item->prepared;
  miller_pair *pair = &b->pairs[b->count];
  pair->lines = NULL;
  if (prepared) {
    if (!set_prepared_key(pair, v, prepared)) return CURVET_BAD_ARGUMENT;
  } else if (!read_key_vartime(key_side(pair, v), v, item->public_key)) {
    return CURVET_BAD_POINT;
  }
  if (!read_signature_vartime(signature_at(b, b->count), v, item->signature)) {
    return CURVET_BAD_SIGNATURE;
  }
  set_message(pair, s, prepared ? prepared->encoded : item->public_key.data, item->message);
  limb *weight = b->weights + b->count * WEIGHT_LIMBS;
  draw_weight(weight, seed, index);
  g1_group.mul_vartime(&pair->p, &pair->p, weight, WEIGHT_BITS);
  b->indices[b->count++] = index;
  return CURVET_OK;
}

/* The pair of the signatures borrows the place after the range. */
static bool range_is_valid(batch *b, size_t first, size_t count) {
  const variant *v = b->variant;
  miller_pair *last = &b->pairs[first + count], displaced = *last;
  set_minus_generator(last, v);
  v->signatures->sum_vartime(signature_side(last, v), signature_at(b, first),
                             b->weights + first * WEIGHT_LIMBS, WEIGHT_BITS, count, b->buckets,
                             BUCKETS);
  bool valid = pairings_cancel_vartime(&b->pairs[first], count + 1);
  *last = displaced;
  return valid;
}

/* For a batch that has failed. Unlike bisection, this bounds the work that wrong items can cause.
 */
static void mark_wrong_items(curvet_status *results, batch *b) {
  for (size_t first = 0; first < b->count; first += RUN_LENGTH) {
    size_t count = b->count - first < RUN_LENGTH ? b->count - first : RUN_LENGTH;
    if (count < b->count && range_is_valid(b, first, count)) continue;
    for (size_t i = first; i < first + count; i++) {
      if (count == 1 || !range_is_valid(b, i, 1)) results[b->indices[i]] = CURVET_BAD_SIGNATURE;
    }
  }
}

curvet_status curvet_bls_verify_batch_vartime(curvet_status *results, const curvet_bls_suite *suite,
                                              const curvet_bls_batch_item *items, size_t count,
                                              const uint8_t seed[CURVET_BLS_BATCH_SEED_SIZE],
                                              void *scratch, size_t scratch_len) {
  scheme s;
  size_t needed = curvet_bls_batch_scratch_size(count);
  if (!scheme_for_signatures(&s, suite) || count == 0 || needed == SIZE_MAX ||
      scratch_len < needed) {
    for (size_t i = 0; i < count; i++) results[i] = CURVET_BAD_ARGUMENT;
    return CURVET_BAD_ARGUMENT;
  }
  batch b = {.variant = s.variant};
  lay_out(&b, scratch, count);
  for (size_t i = 0; i < count; i++) results[i] = admit(&b, &s, &items[i], i, seed);
  if (b.count > 0 && !range_is_valid(&b, 0, b.count)) {
    mark_wrong_items(results, &b);
    return CURVET_BAD_SIGNATURE;
  }
  return b.count == count ? CURVET_OK : CURVET_BAD_SIGNATURE;
}
