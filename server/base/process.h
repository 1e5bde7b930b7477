// What a process that holds keys asks of the operating system.
#pragma once

#include <cstdint>

namespace curvet {

// Allows as many open files as it may, and no core dump or debugger.
// Returns how many files may be open.
uint64_t SetProcessLimits();

// Keeps all present and future memory out of swap. Where that is not allowed, it warns if the
// machine has swap.
void LockMemory();

}  // namespace curvet
