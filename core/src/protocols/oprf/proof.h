/* Batched proofs of equal discrete logarithms (RFC 9497, section 2.2). */
#ifndef CURVET_PROTOCOLS_OPRF_PROOF_H
#define CURVET_PROTOCOLS_OPRF_PROOF_H

#include "protocols/oprf/common.h"

/* The claim that one k has k G = B, and k C[i] = D[i] for each i. All of it is public. */
typedef struct {
  curvet_oprf_mode mode;
  uint8_t b[RISTRETTO_BYTES];
  const uint8_t *c, *d;
  size_t count;
} oprf_claim;

/* Leaves B to the caller. The partially oblivious mode divides by its key, so C and D swap. */
static inline oprf_claim oprf_claim_about(curvet_oprf_mode mode, const uint8_t *blinded,
                                          const uint8_t *evaluated, size_t count) {
  bool divides = mode == CURVET_OPRF_MODE_POPRF;
  return (oprf_claim){.mode = mode,
                      .c = divides ? evaluated : blinded,
                      .d = divides ? blinded : evaluated,
                      .count = count};
}

/* The claim's elements must be valid. */
void curvet_oprf_prove(uint8_t proof[CURVET_OPRF_PROOF_SIZE], const oprf_claim *claim,
                       const scalar *k, const uint8_t random[CURVET_OPRF_RANDOM_SIZE]);

/* Returns CURVET_OK, CURVET_BAD_POINT or CURVET_BAD_SIGNATURE. */
curvet_status curvet_oprf_verify(const uint8_t proof[CURVET_OPRF_PROOF_SIZE],
                                 const oprf_claim *claim);

#endif
