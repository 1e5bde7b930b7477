/* Products in GF(p) that do not depend on each other, so that vectors can do eight at once.
 *
 * A result is ready after the next curvet_queue_finish, and until then its operands must stay as
 * they are. It may be an operand of its own job, and of no other. Operands are reduced. */
#ifndef CURVET_RESEARCH_CTIDH_QUEUE_H
#define CURVET_RESEARCH_CTIDH_QUEUE_H

#include "research/ctidh/internal.h"

enum { QUEUE_LANES = 8, QUEUE_MAX_TERMS = 8 };

/* r = the sum of a[i] b[i step] for i < terms, counting in elements. There is one reduction. */
typedef struct {
  limb *r;
  const limb *a, *b;
  ptrdiff_t step;
  size_t terms; /* 1 to QUEUE_MAX_TERMS */
} queue_job;

/* It starts with only the field set. */
typedef struct {
  const prime_field *f;
  size_t used;
  queue_job jobs[QUEUE_LANES];
} product_queue;

void curvet_queue_add(product_queue *q, queue_job job);
void curvet_queue_finish(product_queue *q);

static inline void queue_mul(product_queue *q, limb *r, const limb *a, const limb *b) {
  curvet_queue_add(q, (queue_job){r, a, b, 0, 1});
}

static inline const limb *job_first(const queue_job *job, size_t term) {
  return job->a + term * ELEMENT_MAX_COUNT;
}

static inline const limb *job_second(const queue_job *job, size_t term) {
  return job->b + (ptrdiff_t)term * job->step * ELEMENT_MAX_COUNT;
}

#endif
