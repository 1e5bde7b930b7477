/* What the opaque keys hold, and the two RSA permutations. */
#ifndef CURVET_RSA_KEY_H
#define CURVET_RSA_KEY_H

#include "curvet/rsa.h"
#include "modular/modulus.h"

typedef struct CURVET_MAY_ALIAS {
  modulus n; /* of width 0 in a key that failed to load */
  uint32_t e;
} rsa_public_key;

typedef struct CURVET_MAY_ALIAS {
  modulus primes[2];    /* p and q, of one width, which is at least half of n's */
  integer exponents[2]; /* dp - 1 and dq - 1 */
  integer q_inverse;    /* R / q mod p */
} rsa_secrets;

static inline const rsa_public_key *rsa_public(const curvet_rsa_public_key *key) {
  return (const rsa_public_key *)key->opaque;
}

/* r = x^e mod n. */
void curvet_rsa_power(integer *r, const integer *x, const rsa_public_key *key);

/* Sets `root` to the e-th root of `message` modulo n, for a message below n; both are as long as n.
 * Returns false, and writes nothing, if the result does not pass its check. */
CURVET_MUST_USE bool curvet_rsa_root(uint8_t *root, const uint8_t *message,
                                     const curvet_rsa_private_key *key,
                                     const uint8_t random[CURVET_RSA_RANDOM_SIZE],
                                     const curvet_rsa_threads *threads);

#endif
