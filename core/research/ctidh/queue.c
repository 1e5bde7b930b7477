#include "research/ctidh/queue.h"

#include "research/ctidh/back_end.h"

static void run_job(const queue_job *job, const prime_field *f) {
  if (job->terms == 1 && job->a == job->b) {
    field_square(job->r, job->a, f);
  } else if (job->terms == 1) {
    field_mul(job->r, job->a, job->b, f);
  } else {
    limb sum[2 * ELEMENT_MAX_COUNT], term[2 * ELEMENT_MAX_COUNT];
    field_mul_wide(sum, job->a, job->b, f);
    for (size_t i = 1; i < job->terms; i++) {
      field_mul_wide(term, job_first(job, i), job_second(job, i), f);
      field_wide_add(sum, sum, term, f);
    }
    field_reduce(job->r, sum, f);
  }
}

static void run_portable(const product_queue *q) {
  for (size_t i = 0; i < q->used; i++) run_job(&q->jobs[i], q->f);
}

void curvet_queue_add(product_queue *q, queue_job job) {
  CURVET_ASSERT(job.terms >= 1 && job.terms <= QUEUE_MAX_TERMS);
  q->jobs[q->used++] = job;
  if (q->used == QUEUE_LANES) curvet_queue_finish(q);
}

void curvet_queue_finish(product_queue *q) {
  QUEUE_KERNEL(q)(q);
  q->used = 0;
}
