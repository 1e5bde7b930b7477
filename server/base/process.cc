#include "base/process.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <csignal>

#include "base/log.h"

namespace curvet {
namespace {

// Gives the limit that is then in force.
rlim_t RaiseLimit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) return 0;
  const rlimit raised = {limit.rlim_max, limit.rlim_max};
  return setrlimit(resource, &raised) == 0 ? limit.rlim_max : limit.rlim_cur;
}

// Whether the process is exempt from the limit on locked memory, as with CAP_IPC_LOCK outside a
// user namespace. The probe takes addresses, and no memory.
bool MayLockMoreThan(size_t limit) {
  const size_t size = limit + (1 << 20);
  void* probe = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (probe == MAP_FAILED) return false;
  const bool locked = mlock2(probe, size, MLOCK_ONFAULT) == 0;
  munmap(probe, size);
  return locked;
}

}  // namespace

uint64_t SetProcessLimits() {
  // A core dump would hold the keys. Linux ignores the limit when it pipes dumps to a program.
  constexpr rlimit kNone = {0, 0};
  setrlimit(RLIMIT_CORE, &kNone);
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size fails a write, as a full disk does
  return RaiseLimit(RLIMIT_NOFILE);
}

// Keys pass through stacks, request buffers and libraries' own allocations, so locking only those
// that we allocate would not do. Under any finite limit, allocations would fail on reaching it.
void LockMemory() {
  const rlim_t limit = RaiseLimit(RLIMIT_MEMLOCK);
  if ((limit == RLIM_INFINITY || MayLockMoreThan(limit)) &&
      mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) == 0) {
    return;
  }
  struct sysinfo machine{};
  if (sysinfo(&machine) == 0 && machine.totalswap > 0) {
    LogWarning("memory is not locked, so keys may reach swap",
               {{"remedy", "run with `ulimit -l unlimited` or CAP_IPC_LOCK, or without swap"}});
  }
}

}  // namespace curvet
