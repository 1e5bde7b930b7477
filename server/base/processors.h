#pragma once

#include <sched.h>

#include <cstddef>

namespace curvet {

// How many processors this process may run on.
inline size_t ProcessorCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

// Reading and writing is about a quarter of a call's work.
inline size_t IoThreadCount() { return (ProcessorCount() + 3) / 4; }

}  // namespace curvet
