#ifndef CURVET_P256_MAPS_H
#define CURVET_P256_MAPS_H

#include "weierstrass/field256.h"

/* The sum of RFC 9380's map_to_curve over one or two elements in Montgomery's form, compressed. */
void curvet_p256_map_sswu(uint8_t out[POINT_SIZE], const fe *u, size_t count);

#endif
