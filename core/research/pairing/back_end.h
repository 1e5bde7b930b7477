/* The folder's tuned kernels, and the choice of them. */
#ifndef CURVET_RESEARCH_PAIRING_BACK_END_H
#define CURVET_RESEARCH_PAIRING_BACK_END_H

#include "research/pairing/tower.h"

/* Replaces those of f->kernels that have a twin for this level of this tower. */
void curvet_tower_use_adx(tower_field *f);
#define USE_FUSED_KERNELS(f) CPU_CHOOSE(ADX, curvet_tower_use_adx(f), (void)0)

#endif
