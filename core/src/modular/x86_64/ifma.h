#ifndef CURVET_MODULAR_X86_64_IFMA_H
#define CURVET_MODULAR_X86_64_IFMA_H

#include "modular/ring.h"

/* Turns a ring whose moduli are set over to AVX-512 IFMA, with up to `count` lanes. Returns false,
 * and changes nothing, if there is no kernel for its width. */
bool curvet_ring_init_ifma(residue_ring *r, size_t count);

#endif
