/* What the back ends of the residue number system share. */
#ifndef CURVET_RESEARCH_RNS_KERNELS_H
#define CURVET_RESEARCH_RNS_KERNELS_H

#include "research/field/limbs.h"
#include "research/rns/back_end.h"

/* Either back end's `store`. */
void curvet_rns_store(integer *r, const residue *a, const residue_ring *ring);

static inline limb rns_digit(const residue *a, size_t channel, const rns_modulus *rns) {
  size_t half = rns->channels / 2;
  return channel < half ? (uint32_t)a->w[channel] : a->w[channel - half] >> 32;
}

/* Alpha, from the sum of a base's digits (the thesis's equation 3.12, with sigma = w).
 *
 * Dividing by 2^28 in place of m_k makes alpha + x / M too small, by less than 2^-8: there are at
 * most 120 digits, each below 9/8 2^28, and m_k / 2^28 is above 1 - 2^-16. So with RNS_EXACT the
 * result is alpha for every x < M / 2. With RNS_ROUGH it is alpha for any x < M, or else alpha - 1
 * for an x < M / 2^8, which then stands for x + M. */
typedef enum { RNS_ROUGH = 0, RNS_EXACT = 1 << (RNS_CHANNEL_BITS - 1) } rns_offset;

CURVET_INLINE limb rns_alpha(limb digit_sum, rns_offset offset) {
  return (digit_sum + offset) >> RNS_CHANNEL_BITS;
}

#endif
