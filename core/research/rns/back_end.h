/* The folder's tuned kernels, and the choice of them. */
#ifndef CURVET_RESEARCH_RNS_BACK_END_H
#define CURVET_RESEARCH_RNS_BACK_END_H

#include "research/rns/rns.h"

extern const ring_back_end curvet_rns_portable, curvet_rns_avx2;
#define RNS_BACK_END CPU_CHOOSE(AVX2, &curvet_rns_avx2, &curvet_rns_portable)

#endif
