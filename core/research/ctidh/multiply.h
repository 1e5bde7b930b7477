/* Multiplication of points by lists of small primes, where most of CTIDH's time goes. */
#ifndef CURVET_RESEARCH_CTIDH_MULTIPLY_H
#define CURVET_RESEARCH_CTIDH_MULTIPLY_H

#include "research/ctidh/internal.h"

/* A prime's chain, which may be secret, and public bounds on its length. */
typedef struct {
  addition_chain chain;
  uint32_t shortest, longest;
} prime_factor;

static inline prime_factor public_factor(const ctidh_prime *prime) {
  return (prime_factor){prime->chain, prime->chain.length, prime->chain.length};
}

/* Multiplies one point or two by each factor l, as far as the group that a point generates can
 * tell: if a chain breaks down, the odd order of the point divides a number below l, so the point
 * itself generates what l times it does, and is kept. Otherwise a point of small order could be
 * lost, with a probability that depends on the secret primes. */
void curvet_ctidh_multiply(xpoint *points, size_t count, const prime_factor *factors,
                           size_t factor_count, const xcurve *e, const prime_field *f);

#endif
