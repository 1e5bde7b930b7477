/* RSA signatures (RFC 8017): PSS and PKCS #1 v1.5, with keys of 2048, 3072 or 4096 bits.
 *
 * Signing is in constant time, freshly blinded, and checked before anything is released. It needs
 * 48 KiB of stack, as does loading a private key. There is no raw private operation. */
#ifndef CURVET_RSA_H
#define CURVET_RSA_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  CURVET_RSA_MAX_SIZE = 512, /* of a modulus, and so of a signature */
  CURVET_RSA_RANDOM_SIZE = 32,
};

/* The numbers are stable. PSS uses the same hash for MGF1. */
typedef enum {
  CURVET_RSA_SHA256 = 1,
  CURVET_RSA_SHA384 = 2,
  CURVET_RSA_SHA512 = 3,
} curvet_rsa_hash;

/* Unsigned and big-endian, with any number of leading zeros. */
typedef struct {
  const uint8_t *bytes;
  size_t len;
} curvet_rsa_integer;

/* dp = d mod (p - 1), dq = d mod (q - 1) and q_inverse = 1 / q mod p. Either prime may be larger.
 */
typedef struct {
  curvet_rsa_integer n, e, p, q, dp, dq, q_inverse;
} curvet_rsa_key_parts;

typedef struct {
  uint64_t opaque[256];
} curvet_rsa_public_key;

typedef struct {
  curvet_rsa_public_key public_key; /* may be read */
  uint64_t opaque[768];
} curvet_rsa_private_key;

/* Lets the two halves of a signature run at once; the core starts no thread. `run` must call
 * task(first) and task(second), on any threads, and return when both have. NULL stands for the
 * calling thread alone, which takes less processor time in all. */
typedef struct {
  void (*run)(void *context, void (*task)(void *half), void *first, void *second);
  void *context;
} curvet_rsa_threads;

/* Returns CURVET_OK, or CURVET_BAD_ARGUMENT unless n is odd and of exactly 2048, 3072 or 4096 bits,
 * and e is odd and in 3..2^32-1. Both are public. After a failure, every use of the key fails. */
CURVET_MUST_USE curvet_status curvet_rsa_public_key_init(curvet_rsa_public_key *key,
                                                         curvet_rsa_integer n,
                                                         curvet_rsa_integer e);

/* Checks the parts against each other and makes a trial signature.
 *
 * Returns CURVET_OK; CURVET_BAD_ARGUMENT as above; or CURVET_BAD_SCALAR if the parts are not one
 * key of two primes, each at most 512 bits longer than half of n. After a failure the key is wiped.
 * Reveals only that verdict, and whether a prime is longer than half of n. */
CURVET_MUST_USE curvet_status curvet_rsa_private_key_init(curvet_rsa_private_key *key,
                                                          const curvet_rsa_key_parts *parts);

/* The length of the key's signatures: 256, 384 or 512. */
size_t curvet_rsa_size(const curvet_rsa_public_key *key);

/* Sign the digest of a message. `random` must be fresh and secret; it blinds the computation and
 * does not change the signature. A PSS salt is normally random, and as long as the digest.
 *
 * Return CURVET_OK; CURVET_BAD_ARGUMENT if a length does not suit the key or the hash; or
 * CURVET_FAULT if the result did not verify, which means faulty hardware or a damaged key and
 * deserves an alarm. On failure `signature` is all zeros. */
CURVET_MUST_USE curvet_status curvet_rsa_sign_pkcs1(uint8_t *signature, size_t signature_len,
                                                    const curvet_rsa_private_key *key,
                                                    curvet_rsa_hash hash, const uint8_t *digest,
                                                    size_t digest_len,
                                                    const uint8_t random[CURVET_RSA_RANDOM_SIZE],
                                                    const curvet_rsa_threads *threads);
CURVET_MUST_USE curvet_status curvet_rsa_sign_pss(uint8_t *signature, size_t signature_len,
                                                  const curvet_rsa_private_key *key,
                                                  curvet_rsa_hash hash, const uint8_t *digest,
                                                  size_t digest_len, const uint8_t *salt,
                                                  size_t salt_len,
                                                  const uint8_t random[CURVET_RSA_RANDOM_SIZE],
                                                  const curvet_rsa_threads *threads);

/* As `salt_len`, accepts a salt of any length. */
#define CURVET_RSA_ANY_SALT SIZE_MAX

/* Return CURVET_OK; CURVET_BAD_SIGNATURE, also for a signature of the wrong length; or
 * CURVET_BAD_ARGUMENT for an unknown hash, a digest of the wrong length or an unusable key. */
CURVET_MUST_USE curvet_status curvet_rsa_verify_pkcs1_vartime(
    const curvet_rsa_public_key *key, curvet_rsa_hash hash, const uint8_t *digest,
    size_t digest_len, const uint8_t *signature, size_t signature_len);
CURVET_MUST_USE curvet_status curvet_rsa_verify_pss_vartime(
    const curvet_rsa_public_key *key, curvet_rsa_hash hash, const uint8_t *digest,
    size_t digest_len, size_t salt_len, const uint8_t *signature, size_t signature_len);

#ifdef __cplusplus
}
#endif
#endif
