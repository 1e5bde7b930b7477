/* Maps between bytes and Curve25519: the suites of RFC 9380, and X25519 public keys that look like
 * random strings. */
#ifndef CURVET_CURVE25519_H
#define CURVET_CURVE25519_H

#include "curvet/x25519.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CURVET_CURVE25519_POINT_SIZE 32

/* --- Hashing. A curve25519 point is its u-coordinate, as in RFC 7748; an edwards25519 point is as
 * in RFC 8032. The _NU_ suites are quicker, but their points are not uniform, so they are no random
 * oracle. An empty `dst` gives CURVET_BAD_ARGUMENT and zeros. --- */

/* curve25519_XMD:SHA-512_ELL2_RO_ */
CURVET_MUST_USE curvet_status
curvet_curve25519_hash_to_curve(uint8_t point[CURVET_CURVE25519_POINT_SIZE], const uint8_t *message,
                                size_t message_len, const uint8_t *dst, size_t dst_len);

/* curve25519_XMD:SHA-512_ELL2_NU_ */
CURVET_MUST_USE curvet_status curvet_curve25519_encode_to_curve(
    uint8_t point[CURVET_CURVE25519_POINT_SIZE], const uint8_t *message, size_t message_len,
    const uint8_t *dst, size_t dst_len);

/* edwards25519_XMD:SHA-512_ELL2_RO_ */
CURVET_MUST_USE curvet_status curvet_edwards25519_hash_to_curve(
    uint8_t point[CURVET_CURVE25519_POINT_SIZE], const uint8_t *message, size_t message_len,
    const uint8_t *dst, size_t dst_len);

/* edwards25519_XMD:SHA-512_ELL2_NU_ */
CURVET_MUST_USE curvet_status curvet_edwards25519_encode_to_curve(
    uint8_t point[CURVET_CURVE25519_POINT_SIZE], const uint8_t *message, size_t message_len,
    const uint8_t *dst, size_t dst_len);

/* --- Uniform strings. `size` picks the encoding; any other gives CURVET_BAD_ARGUMENT and writes
 * nothing. After other failures the outputs are zero.
 *
 * A string looks uniform only if its point is random and is sent once. Each `seed` is fresh and
 * secret. The samplers try until they succeed, twice on average: the number of tries shows in the
 * time, and tells nothing of the key. Many strings decode to one point. --- */

/* Bernstein, Hamburg, Krasnova and Lange, "Elligator". The quicker one for the standard base.
 * The format: r <= (p - 1) / 2, little-endian, under two random bits. */
#define CURVET_X25519_ELLIGATOR_2_SIZE 32
/* Tibouchi, "Elligator Squared". It encodes any point, and is the quicker one for other bases.
 * The format: two strings of the first kind, whose points are added. */
#define CURVET_X25519_ELLIGATOR_SQUARED_SIZE 64

#define CURVET_X25519_UNIFORM_SEED_SIZE 32
#define CURVET_X25519_UNIFORM_SECRET_SIZE 32

/* Makes a private key, and a string for its product with `base`; NULL is the standard base.
 * Returns CURVET_BAD_POINT if `base` is on the twist or has small order. */
CURVET_MUST_USE curvet_status curvet_x25519_uniform_keygen(
    uint8_t private_key[CURVET_X25519_PRIVATE_KEY_SIZE], uint8_t *encoded, size_t size,
    const uint8_t *base, const uint8_t seed[CURVET_X25519_UNIFORM_SEED_SIZE]);

/* Encodes a given point with Elligator Squared. (Elligator 2 must discard half of all keys.)
 * Returns CURVET_BAD_POINT if `point` is on the twist or has small order. */
CURVET_MUST_USE curvet_status
curvet_x25519_uniform_encode(uint8_t encoded[CURVET_X25519_ELLIGATOR_SQUARED_SIZE],
                             const uint8_t point[CURVET_X25519_POINT_SIZE],
                             const uint8_t seed[CURVET_X25519_UNIFORM_SEED_SIZE]);

/* Every string decodes, to the part of its point that lies in the prime subgroup. For a public key
 * that is the key itself. The identity gives zeros, which curvet_x25519 refuses. */
CURVET_MUST_USE curvet_status curvet_x25519_uniform_decode(uint8_t point[CURVET_X25519_POINT_SIZE],
                                                           const uint8_t *encoded, size_t size);

/* Ends an unauthenticated key exchange in which each side sent the string of its keygen. The secret
 * is the first half of the SHA-512 of "curvet x25519 uniform exchange v1", the initiator's string,
 * the responder's string and the X25519 result, so a changed string changes it.
 * Returns CURVET_BAD_POINT if `theirs` decodes to the identity. */
CURVET_MUST_USE curvet_status curvet_x25519_uniform_exchange(
    uint8_t secret[CURVET_X25519_UNIFORM_SECRET_SIZE],
    const uint8_t private_key[CURVET_X25519_PRIVATE_KEY_SIZE], const uint8_t *ours,
    const uint8_t *theirs, size_t size, bool initiator);

#ifdef __cplusplus
}
#endif
#endif
