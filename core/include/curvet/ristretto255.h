/* ristretto255 (RFC 9496): a group of prime order l, about 2^252, built on Curve25519.
 * A factor is any 32 bytes, little-endian, and counts modulo l.
 * A point output may be the same object as a point input. */
#ifndef CURVET_RISTRETTO255_H
#define CURVET_RISTRETTO255_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CURVET_RISTRETTO255_POINT_SIZE 32
#define CURVET_RISTRETTO255_SCALAR_SIZE 32
#define CURVET_RISTRETTO255_UNIFORM_SIZE 64

typedef struct {
  uint64_t opaque[16];
} curvet_ristretto255_point;

/* out = factor * point, from bytes to bytes, which is quicker than the three steps below.
 * Returns CURVET_BAD_POINT, and writes the identity, unless `point` is a canonical encoding. */
CURVET_MUST_USE curvet_status
curvet_ristretto255_mul(uint8_t out[CURVET_RISTRETTO255_POINT_SIZE],
                        const uint8_t point[CURVET_RISTRETTO255_POINT_SIZE],
                        const uint8_t factor[CURVET_RISTRETTO255_SCALAR_SIZE]);

/* Returns CURVET_BAD_POINT, and sets `r` to the identity, unless `in` is a canonical encoding.
 * The identity itself, 32 zero bytes, is accepted. */
CURVET_MUST_USE curvet_status curvet_ristretto255_point_decode(
    curvet_ristretto255_point *r, const uint8_t in[CURVET_RISTRETTO255_POINT_SIZE]);

void curvet_ristretto255_point_encode(uint8_t out[CURVET_RISTRETTO255_POINT_SIZE],
                                      const curvet_ristretto255_point *a);

void curvet_ristretto255_point_add(curvet_ristretto255_point *r, const curvet_ristretto255_point *a,
                                   const curvet_ristretto255_point *b);

/* r = factor * a. */
void curvet_ristretto255_point_mul(curvet_ristretto255_point *r, const curvet_ristretto255_point *a,
                                   const uint8_t factor[CURVET_RISTRETTO255_SCALAR_SIZE]);

/* r = factor * the generator. */
void curvet_ristretto255_point_mulgen(curvet_ristretto255_point *r,
                                      const uint8_t factor[CURVET_RISTRETTO255_SCALAR_SIZE]);

/* The element derivation of RFC 9496, section 4.3.4. Uniform bytes give a uniform point. */
void curvet_ristretto255_point_from_uniform(curvet_ristretto255_point *r,
                                            const uint8_t in[CURVET_RISTRETTO255_UNIFORM_SIZE]);

/* Hashes to the suite ristretto255_XMD:SHA-512_R255MAP_RO_ (RFC 9380, appendix B).
 * Returns CURVET_BAD_ARGUMENT, and sets `r` to the identity, if `dst` is empty. */
CURVET_MUST_USE curvet_status curvet_ristretto255_hash_to_group(curvet_ristretto255_point *r,
                                                                const uint8_t *message,
                                                                size_t message_len,
                                                                const uint8_t *dst, size_t dst_len);

/* Reduces a little-endian integer modulo l. Uniform bytes give a uniform scalar. */
void curvet_ristretto255_scalar_from_uniform(uint8_t out[CURVET_RISTRETTO255_SCALAR_SIZE],
                                             const uint8_t in[CURVET_RISTRETTO255_UNIFORM_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
