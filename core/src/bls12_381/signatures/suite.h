/* What the signature functions share: the two variants, the tags, and the pairs of an equation. */
#ifndef CURVET_BLS12_381_SIGNATURES_SUITE_H
#define CURVET_BLS12_381_SIGNATURES_SUITE_H

#include "bls12_381/pairing.h"
#include "curvet/bls.h"

typedef union {
  g1 in_g1;
  g2 in_g2;
} any_point;

typedef struct {
  const group *keys, *signatures;
  map_function *map;
  const char *hash_suite; /* the middle of the draft's tags */
} variant;

/* NULL for an unknown one. */
const variant *find_variant(curvet_bls_variant id) SYMBOL(find_variant);

static inline bool has_keys_in_g2(const variant *v) { return v->keys == &g2_group; }

enum { STANDARD_DST_MAX = 64 };

/* A checked curvet_bls_suite. It points into itself, so it may not be copied. */
typedef struct {
  const variant *variant;
  bool augmented;
  curvet_bls_bytes dst;
  uint8_t standard_dst[STANDARD_DST_MAX];
} scheme;

/* Both return false for CURVET_BAD_ARGUMENT. */
bool scheme_for_signatures(scheme *s, const curvet_bls_suite *suite) SYMBOL(scheme_for_signatures);
bool scheme_for_proofs(scheme *s, curvet_bls_variant id) SYMBOL(scheme_for_proofs);

/* Maps a message to the curve of the signatures, and leaves the cofactor. */
void map_message(void *r, const scheme *s, const uint8_t *public_key, curvet_bls_bytes message)
    SYMBOL(map_message);

/* What curvet_bls_prepared_key holds. */
typedef struct CURVET_MAY_ALIAS {
  miller_line lines[MILLER_LINES]; /* for a key in G2 */
  any_point point;
  uint8_t encoded[CURVET_BLS_MAX_PUBLIC_KEY_SIZE];
  uint32_t variant_plus_1; /* 0 in a key that was refused or wiped */
} prepared_key;

/* Whether `bytes` are a point of the curve; a key; a signature. r has z = 1 or is the identity. */
bool read_point_vartime(void *r, const group *g, curvet_bls_bytes bytes) SYMBOL(read_point_vartime);
bool read_key_vartime(void *r, const variant *v, curvet_bls_bytes bytes) SYMBOL(read_key_vartime);
bool read_signature_vartime(void *r, const variant *v, curvet_bls_bytes bytes)
    SYMBOL(read_signature_vartime);

/* A signature is right if the pairings of its messages and of itself multiply to 1. In each pair,
 * one point is on the side of the keys and the other on the side of the signatures. */
static inline void *key_side(miller_pair *pair, const variant *v) {
  return has_keys_in_g2(v) ? (void *)&pair->q : &pair->p;
}

static inline void *signature_side(miller_pair *pair, const variant *v) {
  return has_keys_in_g2(v) ? (void *)&pair->p : &pair->q;
}

/* These fill one side each. */
void set_message(miller_pair *pair, const scheme *s, const uint8_t *public_key,
                 curvet_bls_bytes message) SYMBOL(set_message);
void set_minus_generator(miller_pair *pair, const variant *v) SYMBOL(set_minus_generator);
/* Returns false if the key was not prepared for this variant. */
bool set_prepared_key(miller_pair *pair, const variant *v, const prepared_key *key)
    SYMBOL(set_prepared_key);

bool pairings_cancel_vartime(miller_pair *pairs, size_t count) SYMBOL(pairings_cancel_vartime);

/* The draft's CoreVerify for the valid key in pairs[0], which is encoded as `public_key`. */
curvet_status verify_with_key_vartime(miller_pair pairs[2], const scheme *s,
                                      const uint8_t *public_key, curvet_bls_bytes message,
                                      curvet_bls_bytes signature) SYMBOL(verify_with_key_vartime);

#endif
