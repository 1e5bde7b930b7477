/* What the sources of CTIDH share. */
#ifndef CURVET_RESEARCH_CTIDH_INTERNAL_H
#define CURVET_RESEARCH_CTIDH_INTERNAL_H

#define ISOGENY_FIELD_DEGREE 1

#include <assert.h>

#include "curvet/sha3.h"
#include "research/ctidh/ctidh.h"
#include "research/field/limbs.h"
#include "research/isogeny/montgomery.h"

static_assert(CTIDH_MAX_LIMBS == ELEMENT_MAX_COUNT, "a curve holds one element");

/* Starts SHAKE256 on a string literal. */
#define START_HASH(state, label) \
  (curvet_shake256_init(state),  \
   curvet_shake_absorb(state, (const uint8_t *)(label), sizeof(label) - 1))

/* A random point on e, or on its twist if the mask is set. It costs one Legendre symbol. */
void curvet_ctidh_sample_point(xpoint *p, limb twist, curvet_shake_state *stream, const xcurve *e,
                               const prime_field *f);

/* The mask of the key being within its bounds. */
uint32_t curvet_ctidh_key_fits(const ctidh_private_key *key, const ctidh_instance *ctidh);

#endif
