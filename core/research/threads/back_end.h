#ifndef CURVET_RESEARCH_THREADS_BACK_END_H
#define CURVET_RESEARCH_THREADS_BACK_END_H

/* Tells the processor that this thread only waits. */
static inline void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

#endif
