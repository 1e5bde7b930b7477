#include "research/threads/counter.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "research/threads/back_end.h"

/* A pause takes from 40 to 140 cycles. Waking a sleeper takes about as long as all of these. */
enum { SPINS = 4096 };
/* The awaited thread may be queued behind this one, on the same processor. */
enum { SPINS_PER_YIELD = 256 };

/* The changer writes the value and then reads the sleepers; a sleeper does the opposite. All four
 * accesses are sequentially consistent, so at least one of the two sees the other. */
static void wake(thread_counter *counter) {
  if (__atomic_load_n(&counter->sleepers, __ATOMIC_SEQ_CST) == 0) return;
  (void)syscall(SYS_futex, &counter->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void curvet_thread_counter_set(thread_counter *counter, uint32_t value) {
  __atomic_store_n(&counter->value, value, __ATOMIC_SEQ_CST);
  wake(counter);
}

void curvet_thread_counter_increment(thread_counter *counter) {
  __atomic_fetch_add(&counter->value, 1, __ATOMIC_SEQ_CST);
  wake(counter);
}

uint32_t curvet_thread_counter_wait(thread_counter *counter, uint32_t seen) {
  uint32_t value;
  for (int i = 1; i <= SPINS; i++) {
    value = thread_counter_get(counter);
    if (value != seen) return value;
    relax();
    if (i % SPINS_PER_YIELD == 0) (void)sched_yield();
  }
  __atomic_fetch_add(&counter->sleepers, 1, __ATOMIC_SEQ_CST);
  while ((value = __atomic_load_n(&counter->value, __ATOMIC_SEQ_CST)) == seen) {
    (void)syscall(SYS_futex, &counter->value, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
  }
  __atomic_fetch_sub(&counter->sleepers, 1, __ATOMIC_SEQ_CST);
  return value;
}
