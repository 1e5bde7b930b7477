/* valgrind -q constant_time [PREFIX] runs the cases whose names start with PREFIX. */
#include "harness.h"

#include <stdio.h>
#include <string.h>
#include <valgrind/memcheck.h>

#include "base/arch.h"

/* Valgrind hides ADX from CPUID but runs it, so back ends are forced. It cannot run SHA-NI. */
static const unsigned BACK_ENDS[] = {
    CURVET_CPU_PORTABLE,
#ifdef CURVET_X86_64
    CURVET_CPU_AVX2,
    CURVET_CPU_ADX,
    CURVET_CPU_AVX2 | CURVET_CPU_ADX,
    CURVET_CPU_AVX2 | CURVET_CPU_ADX | CURVET_CPU_CLMUL,
    CURVET_CPU_AVX2 | CURVET_CPU_ADX | CURVET_CPU_IFMA, /* emulated in these builds */
#endif
};

static test_case* cases;
static uint64_t generator;
static bool marked, unexpected;

void add_case(test_case* added) {
  added->next = cases;
  cases = added;
}

void fill_public(void* bytes, size_t len) {
  for (size_t i = 0; i < len; i++) {
    generator = generator * 6364136223846793005u + 1;
    ((uint8_t*)bytes)[i] = (uint8_t)(generator >> 56);
  }
}

void fill_secret(void* bytes, size_t len) {
  fill_public(bytes, len);
  mark_secret(bytes, len);
}

void mark_secret(const void* bytes, size_t len) {
  marked = true;
  (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, len);
}

void mark_public(const void* bytes, size_t len) { (void)VALGRIND_MAKE_MEM_DEFINED(bytes, len); }

void expect_equal(long actual, long expected, const char* file, int line) {
  mark_public(&actual, sizeof actual);
  if (actual == expected) return;
  fprintf(stderr, "%s:%d: got %ld, expected %ld\n", file, line, actual, expected);
  unexpected = true;
}

/* Returns why the case failed, or NULL. */
static const char* run_case(const test_case* test, unsigned features) {
  const unsigned errors = VALGRIND_COUNT_ERRORS;
  generator = 9767;
  marked = unexpected = false;
  curvet_cpu_use(features);
#ifdef CURVET_X86_64
  curvet_cpu_entered = 0;
#endif
  test->run();
  if (VALGRIND_COUNT_ERRORS != errors) return "depends on a secret";
  if (unexpected) return "got a wrong result";
  if (!marked) return "marks no secret";
#ifdef CURVET_X86_64
  if ((test->features & features & ~curvet_cpu_entered) != 0) return "did not enter its back end";
#endif
  return NULL;
}

int main(int argc, char** argv) {
  if (!RUNNING_ON_VALGRIND) {
    fputs("error: this program checks nothing unless Valgrind runs it\n", stderr);
    return 2;
  }
  const char* prefix = argc > 1 ? argv[1] : "";
  unsigned runs = 0, failures = 0;
  for (const test_case* test = cases; test != NULL; test = test->next) {
    if (strncmp(test->name, prefix, strlen(prefix)) != 0) continue;
    for (size_t i = 0; i < sizeof BACK_ENDS / sizeof BACK_ENDS[0]; i++) {
      /* One feature alone adds nothing to all of them together, unless the case has a choice. */
      if (__builtin_popcount(BACK_ENDS[i]) == 1 && __builtin_popcount(test->features) < 2) continue;
      if ((BACK_ENDS[i] & ~test->features & (CURVET_CPU_IFMA | CURVET_CPU_CLMUL)) != 0) continue;
      const char* failure = run_case(test, BACK_ENDS[i]);
      runs++;
      if (failure == NULL) continue;
      failures++;
      printf("FAILED: %s %s (CPU features %u)\n", test->name, failure, BACK_ENDS[i]);
    }
  }
  printf("%u runs, %u failed\n", runs, failures);
  return runs == 0 || failures != 0;
}
