/* Sixteen multiplications at once, one in each 16-bit lane. Needs CURVET_CPU_AVX2. */
#ifndef CURVET_CURVE9767_X86_64_LANES_H
#define CURVET_CURVE9767_X86_64_LANES_H

#include "curve9767/comb_layout.h"

enum { LANES = 16 };

/* r[i] = k[i] P, from P's table. */
void curvet_curve9767_lanes_comb_mul(curvet_curve9767_point r[LANES], const comb_table *table,
                                     const curvet_curve9767_scalar k[LANES]);

/* r[i] = k[i] r[i]. For public input only, as it wipes nothing. */
void curvet_curve9767_lanes_mul_vartime(curvet_curve9767_point r[LANES],
                                        const curvet_curve9767_scalar k[LANES]);

#endif
