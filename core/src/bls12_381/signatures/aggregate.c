/* Sums of keys and of signatures, and their verification. Every term has its own subgroup check:
 * parts outside the subgroup could cancel in the sum. */
#include "base/bytes.h"
#include "bls12_381/signatures/suite.h"
#include "curvet/sha2.h"

typedef bool reader(void *r, const variant *v, curvet_bls_bytes bytes);

/* Returns the index of the first term that `read` refuses, or `count`, which is not 0. */
static size_t add_up(void *sum, const variant *v, const group *g, reader *read,
                     const curvet_bls_bytes *terms, size_t count) {
  if (!read(sum, v, terms[0])) return 0;
  for (size_t i = 1; i < count; i++) {
    any_point term;
    if (!read(&term, v, terms[i])) return i;
    g->add(sum, sum, &term);
  }
  return count;
}

static bool add_up_keys(void *sum, size_t *culprit, const variant *v, const curvet_bls_bytes *keys,
                        size_t count) {
  size_t added = add_up(sum, v, v->keys, read_key_vartime, keys, count);
  if (added == count && !v->keys->is_identity(sum)) return true;
  if (culprit) *culprit = added;
  return false;
}

curvet_status curvet_bls_aggregate_signatures_vartime(uint8_t *aggregate, size_t *culprit,
                                                      curvet_bls_variant id,
                                                      const curvet_bls_bytes *signatures,
                                                      size_t count) {
  const variant *v = find_variant(id);
  if (!v || count == 0) return CURVET_BAD_ARGUMENT;
  any_point sum;
  size_t added = add_up(&sum, v, v->signatures, read_signature_vartime, signatures, count);
  if (added != count) {
    if (culprit) *culprit = added;
    return CURVET_BAD_SIGNATURE;
  }
  v->signatures->compress(aggregate, &sum);
  return CURVET_OK;
}

curvet_status curvet_bls_aggregate_public_keys_vartime(uint8_t *aggregate, size_t *culprit,
                                                       curvet_bls_variant id,
                                                       const curvet_bls_bytes *public_keys,
                                                       size_t count) {
  const variant *v = find_variant(id);
  if (!v || count == 0) return CURVET_BAD_ARGUMENT;
  any_point sum;
  if (!add_up_keys(&sum, culprit, v, public_keys, count)) return CURVET_BAD_POINT;
  v->keys->compress(aggregate, &sum);
  return CURVET_OK;
}

curvet_status curvet_bls_fast_aggregate_verify_vartime(const curvet_bls_suite *suite,
                                                       const curvet_bls_bytes *public_keys,
                                                       size_t count, curvet_bls_bytes message,
                                                       curvet_bls_bytes signature) {
  scheme s;
  if (!scheme_for_signatures(&s, suite) || suite->scheme != CURVET_BLS_POP || count == 0) {
    return CURVET_BAD_ARGUMENT;
  }
  miller_pair pairs[2];
  pairs[0].lines = NULL;
  if (!add_up_keys(key_side(&pairs[0], s.variant), NULL, s.variant, public_keys, count)) {
    return CURVET_BAD_POINT;
  }
  return verify_with_key_vartime(pairs, &s, NULL, message, signature);
}

static bool same_message(curvet_bls_bytes a, curvet_bls_bytes b) {
  if (a.len != b.len) return false;
  size_t i = 0;
  while (i < a.len && a.data[i] == b.data[i]) i++;
  return i == a.len;
}

static uint64_t fingerprint(curvet_bls_bytes message) {
  uint8_t digest[CURVET_SHA256_SIZE];
  curvet_sha256(digest, message.data, message.len);
  return load_le64(digest);
}

/* There is no memory to sort in, so each block of messages meets all that follow. Fingerprints keep
 * long messages that begin alike from being read once for every pair. Up to some 100,000 messages,
 * that is less work than their pairings. */
CURVET_NOINLINE static bool has_repeats(const curvet_bls_bytes *messages, size_t count) {
  enum { BLOCK = 512 };
  uint64_t seen[BLOCK];
  for (size_t first = 0; first < count; first += BLOCK) {
    size_t held = 0;
    for (size_t i = first; i < count; i++) {
      uint64_t print = fingerprint(messages[i]);
      for (size_t j = 0; j < held; j++) {
        if (seen[j] == print && same_message(messages[first + j], messages[i])) return true;
      }
      if (held < BLOCK) seen[held++] = print;
    }
  }
  return false;
}

curvet_status curvet_bls_aggregate_verify_vartime(const curvet_bls_suite *suite,
                                                  const curvet_bls_bytes *public_keys,
                                                  const curvet_bls_bytes *messages, size_t count,
                                                  curvet_bls_bytes signature) {
  scheme s;
  if (!scheme_for_signatures(&s, suite) || count == 0) return CURVET_BAD_ARGUMENT;
  const variant *v = s.variant;
  miller_product product;
  miller_product_init(&product);
  for (size_t i = 0; i < count; i++) {
    miller_pair *pair = miller_product_next(&product);
    if (!read_key_vartime(key_side(pair, v), v, public_keys[i])) return CURVET_BAD_POINT;
    set_message(pair, &s, public_keys[i].data, messages[i]);
  }
  miller_pair *last = miller_product_next(&product);
  set_minus_generator(last, v);
  if (!read_signature_vartime(signature_side(last, v), v, signature) ||
      (suite->scheme == CURVET_BLS_BASIC && has_repeats(messages, count))) {
    return CURVET_BAD_SIGNATURE;
  }
  fp12 f;
  miller_product_finish(&f, &product);
  return fp12_is_one(&f) ? CURVET_OK : CURVET_BAD_SIGNATURE;
}
