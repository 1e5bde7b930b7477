/* The maps on field elements. A pair is (u, t). */
#ifndef CURVET_SECP256K1_MAPS_H
#define CURVET_SECP256K1_MAPS_H

#include "weierstrass/field256.h"

/* The sum of RFC 9380's map_to_curve over one or two elements, compressed. */
void curvet_secp256k1_map_sswu(uint8_t out[POINT_SIZE], const fe *u, size_t count);

void curvet_secp256k1_map_swiftec(uint8_t out[POINT_SIZE], const fe pair[2]);

/* BIP-324's XSwiftECInv: finds the t of case `which`, 0 to 7, that makes (u, t) map to x. x is on
 * the curve. Reveals whether there is one, and if not, which of two tests failed. */
bool curvet_secp256k1_invert_swiftec(fe *t, const fe *x, const fe *u, limb which);

/* The string of a point, whose x is on the curve. */
void curvet_secp256k1_sample(uint8_t encoded[2 * FE_SIZE], const fe *x, limb y_is_odd,
                             const uint8_t seed[32]);

#endif
