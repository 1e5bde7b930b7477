/* Private keys, and the hashing that the protocols of section 4.8 of the paper share. */
#ifndef CURVET_CURVE9767_KEYS_H
#define CURVET_CURVE9767_KEYS_H

#include "curve9767/scalar.h"
#include "hash/expand.h"

enum { NONCE_KEY_SIZE = 32 };

typedef struct CURVET_MAY_ALIAS {
  curvet_curve9767_scalar secret;
  uint8_t nonce_key[NONCE_KEY_SIZE];
  uint8_t public_key[CURVET_CURVE9767_POINT_SIZE];
} private_key;

_Static_assert(sizeof(private_key) == sizeof(curvet_curve9767_private_key), "the public twin");

static inline const private_key *key_in(const curvet_curve9767_private_key *key) {
  return (const private_key *)key;
}

/* The part that starts each hash's input. */
#define LABEL(name) \
  ((message_part){(const uint8_t *)"curve9767-" name ":", sizeof "curve9767-" name})

/* SHAKE256 of `count` parts. `out` may overlap them. */
#define hash_parts curvet_curve9767_hash_parts
void hash_parts(uint8_t *out, size_t out_len, const message_part *parts, size_t count);

#endif
