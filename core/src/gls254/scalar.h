#ifndef CURVET_GLS254_SCALAR_H
#define CURVET_GLS254_SCALAR_H

#include "gls254/back_end.h"

/* r = scalar p, for any scalar, and for p as the back end's `multiply` takes it. */
void curvet_gls254_multiply(gls254_point *r, const gls254_point *p,
                            const uint8_t scalar[CURVET_GLS254_SCALAR_SIZE]);

#endif
