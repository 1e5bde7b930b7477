/* Curve9767: Thomas Pornin, "Efficient Elliptic Curve Operations On Microcontrollers With Finite
 * Field Extensions". A group of prime order r, about 2^252, with key exchange and signatures. */
#ifndef CURVET_CURVE9767_H
#define CURVET_CURVE9767_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CURVET_CURVE9767_POINT_SIZE 32
#define CURVET_CURVE9767_SCALAR_SIZE 32
#define CURVET_CURVE9767_SEED_SIZE 32
#define CURVET_CURVE9767_SIGNATURE_SIZE 64

/* A signature names the hash function that made its digest by that function's dotted OID. */
#define CURVET_CURVE9767_OID_SHA256 "2.16.840.1.101.3.4.2.1"
#define CURVET_CURVE9767_OID_SHA512 "2.16.840.1.101.3.4.2.3"
#define CURVET_CURVE9767_OID_SHA3_256 "2.16.840.1.101.3.4.2.8"

typedef struct {
  uint32_t opaque[8];
} curvet_curve9767_scalar;

typedef struct {
  uint32_t opaque[21];
} curvet_curve9767_point;

/* Holds its own public key, because signing under a wrong one would reveal the secret. */
typedef struct {
  uint32_t opaque[24];
} curvet_curve9767_private_key;

/* --- Keys, key exchange and signatures --- */

/* Derives a key pair from a secret seed, which should be CURVET_CURVE9767_SEED_SIZE random bytes.
 */
void curvet_curve9767_keygen(curvet_curve9767_private_key *key,
                             uint8_t public_key[CURVET_CURVE9767_POINT_SIZE], const uint8_t *seed,
                             size_t seed_len);

/* Derives `out_len` bytes shared with the owner of `peer`.
 *
 * Returns CURVET_BAD_POINT if `peer` does not encode a point. `out` then holds bytes that the peer
 * cannot predict, so a missed check never yields a known key. */
CURVET_MUST_USE curvet_status
curvet_curve9767_ecdh(uint8_t *out, size_t out_len, const curvet_curve9767_private_key *key,
                      const uint8_t peer[CURVET_CURVE9767_POINT_SIZE]);

/* Signs a digest, deterministically. `hash_oid` is public and ends in NUL. */
void curvet_curve9767_sign(uint8_t signature[CURVET_CURVE9767_SIGNATURE_SIZE],
                           const curvet_curve9767_private_key *key, const char *hash_oid,
                           const uint8_t *digest, size_t digest_len);

/* Returns CURVET_OK; CURVET_BAD_POINT for an invalid `public_key`; else CURVET_BAD_SIGNATURE. */
CURVET_MUST_USE curvet_status
curvet_curve9767_verify_vartime(const uint8_t signature[CURVET_CURVE9767_SIGNATURE_SIZE],
                                const uint8_t public_key[CURVET_CURVE9767_POINT_SIZE],
                                const char *hash_oid, const uint8_t *digest, size_t digest_len);

/* --- Points. A point output may be the same object as a point input. --- */

/* Returns CURVET_BAD_POINT, and sets `r` to the neutral, unless `in` encodes another point. */
CURVET_MUST_USE curvet_status curvet_curve9767_point_decode(
    curvet_curve9767_point *r, const uint8_t in[CURVET_CURVE9767_POINT_SIZE]);

/* The neutral gives 31 bytes 0xFF and then 0x7F, which never decode. */
void curvet_curve9767_point_encode(uint8_t out[CURVET_CURVE9767_POINT_SIZE],
                                   const curvet_curve9767_point *a);

/* Hashes to the suite CURVE9767_XOF:SHAKE-256_ICART_RO_: 96 bytes from RFC 9380's
 * expand_message_xof, whose halves are mapped and added as in the paper.
 * Returns CURVET_BAD_ARGUMENT, and sets `r` to the neutral, if `dst` is empty. */
CURVET_MUST_USE curvet_status curvet_curve9767_hash_to_curve_with_dst(curvet_curve9767_point *r,
                                                                      const uint8_t *message,
                                                                      size_t message_len,
                                                                      const uint8_t *dst,
                                                                      size_t dst_len);

#ifdef __cplusplus
}
#endif
#endif
