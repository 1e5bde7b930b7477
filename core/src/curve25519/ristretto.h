/* ristretto255 (RFC 9496), whose elements are represented by points of edwards25519. */
#ifndef CURVET_CURVE25519_RISTRETTO_H
#define CURVET_CURVE25519_RISTRETTO_H

#include "curve25519/edwards.h"
#include "hash/expand.h"

#define RISTRETTO_BYTES 32

/* Returns the mask of `in` being canonical; where it is not, r is the identity. */
limb curvet_ristretto_decode(edwards_point *r, const uint8_t in[RISTRETTO_BYTES]);

/* Decodes a protocol message, which may not be the identity, and reveals whether it was valid. */
CURVET_MUST_USE bool curvet_ristretto_decode_message(edwards_point *r,
                                                     const uint8_t in[RISTRETTO_BYTES]);

void curvet_ristretto_encode(uint8_t out[RISTRETTO_BYTES], const edwards_point *a);

/* Half of a product that waits to be made and encoded. A batch can share vector lanes. Encoding a
 * double takes an inversion in place of a square root: that is quicker, and it is shared too. */
typedef struct {
  edwards_product half;
  bool is_multiplied;
  uint8_t *out;
} ristretto_pending;

#define RISTRETTO_MAX_PENDING 5

/* Prepares to write k a to `out`. A NULL `a` is the generator. */
void curvet_ristretto_start_mul(ristretto_pending *pending, uint8_t out[RISTRETTO_BYTES],
                                const edwards_point *a, const scalar *k);

/* Writes from 1 to RISTRETTO_MAX_PENDING encodings, and wipes `pending`. */
void curvet_ristretto_finish(ristretto_pending *pending, size_t count);

/* Both steps for one product. */
void curvet_ristretto_mul_to_bytes(uint8_t out[RISTRETTO_BYTES], const edwards_point *a,
                                   const scalar *k);

void curvet_ristretto_from_uniform(edwards_point *r, const uint8_t in[2 * FE_BYTES]);

/* Fails, and gives the identity, only for an empty `dst`. */
curvet_status curvet_ristretto_hash(edwards_point *r, const uint8_t *message, size_t message_len,
                                    const uint8_t *dst, size_t dst_len);

#endif
