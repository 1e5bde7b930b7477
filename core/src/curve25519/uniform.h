/* Between strings and points of the whole curve, before any handling of the cofactor. */
#ifndef CURVET_CURVE25519_UNIFORM_H
#define CURVET_CURVE25519_UNIFORM_H

#include "curve25519/montgomery.h"
#include "curvet/curve25519.h"

/* The sum of the images of each 32 bytes of `encoded`, whose spare bits are ignored. */
void curvet_elligator_decode(edwards_point *r, const uint8_t *encoded, size_t size);

/* Draws one of the strings that decode to `point`, each as likely as any other. */
void curvet_elligator_squared_sample(uint8_t encoded[CURVET_X25519_ELLIGATOR_SQUARED_SIZE],
                                     const edwards_point *point,
                                     const uint8_t seed[CURVET_X25519_UNIFORM_SEED_SIZE]);

#endif
