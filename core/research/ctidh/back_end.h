/* The folder's tuned kernels, and the choice of them. */
#ifndef CURVET_RESEARCH_CTIDH_BACK_END_H
#define CURVET_RESEARCH_CTIDH_BACK_END_H

#include "research/ctidh/multiply.h"
#include "research/ctidh/queue.h"

/* Whether the kernels in x86_64/ serve this field on this processor. */
static inline bool uses_vectors(const prime_field *f) {
  return f->bits >= 1012 && CPU_CHOOSE(IFMA, true, false);
}

#define VECTORS_IF(suits, tuned, portable) \
  ((suits) ? CPU_CHOOSE(IFMA, tuned, portable) : (portable))

/* curvet_ctidh_multiply, up to projective scale. */
void curvet_ctidh_multiply_ifma(xpoint *points, size_t count, const prime_factor *factors,
                                size_t factor_count, const xcurve *e, const prime_field *f);
#define MULTIPLY_KERNEL(f) \
  VECTORS_IF(uses_vectors(f), curvet_ctidh_multiply_ifma, multiply_portable)

/* Does the jobs. Eight lanes take about as long as two jobs without vectors. */
void curvet_queue_run_ifma(const product_queue *q);
#define QUEUE_KERNEL(q) \
  VECTORS_IF((q)->used > 2 && uses_vectors((q)->f), curvet_queue_run_ifma, run_portable)

#endif
