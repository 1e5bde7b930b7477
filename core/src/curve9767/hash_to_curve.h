#ifndef CURVET_CURVE9767_HASH_TO_CURVE_H
#define CURVET_CURVE9767_HASH_TO_CURVE_H

#include "curve9767/point.h"

/* Icart's map. Zero gives the neutral. */
#define icart_map curvet_curve9767_icart_map
void icart_map(point *r, const fe *u);

#endif
