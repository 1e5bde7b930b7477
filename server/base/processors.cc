#include "base/processors.h"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"

namespace curvet {
namespace {

// Version 2 has both numbers in one file, and "max" for no quota. Version 1 has -1 for that.
size_t QuotaOf(const std::filesystem::path& group) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : SIZE_MAX;
}

}  // namespace

size_t ProcessorQuota(const std::filesystem::path& root) {
  size_t least = SIZE_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // ID:CONTROLLERS:PATH. Version 2 names no controllers.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() < 3) continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / fields[1];
    least = std::min(least, QuotaOf(group));
    for (const auto& child : std::filesystem::path(fields[2]).relative_path()) {
      least = std::min(least, QuotaOf(group /= child));
    }
  }
  return least;
}

size_t ProcessorCount() {
  static const size_t count = [] {
    cpu_set_t allowed;
    const size_t own =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::min(own, ProcessorQuota("/"));
  }();
  return count;
}

}  // namespace curvet
