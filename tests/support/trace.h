#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>

// A sanitizer's code is not what ships, and is ten times as long to step through.
#if defined(__x86_64__) && !defined(CURVET_LIMB32) && !defined(CURVET_SANITIZE)
#define CURVET_TEST_CAN_TRACE 1

namespace curvet::test {

inline uint64_t trace;
inline constexpr uint64_t kTrapFlag = 0x100;

inline void StopTracing() {
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~kTrapFlag);
}

// A hash of the address of every instruction that `work` runs, taken with the trap flag.
template <typename Work>
uint64_t Trace(const Work& work) {
  struct sigaction action{}, previous{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t*, void* context) {
    trace = 1000003 * trace + static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  };
  sigaction(SIGTRAP, &action, &previous);
  trace = 0;
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | kTrapFlag);
  work();
  StopTracing();
  sigaction(SIGTRAP, &previous, nullptr);
  return trace;
}

}  // namespace curvet::test
#endif
