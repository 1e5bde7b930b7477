#include "base/processors.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace curvet {
namespace {

size_t QuotaWith(std::initializer_list<std::pair<const char*, const char*>> files) {
  const std::filesystem::path root =
      testing::TempDir() + "curvet-cgroup-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const size_t quota = ProcessorQuota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(ProcessorQuota, IsTheLeastOnTheWayToTheRoot) {
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "0::/a/b"},
                       {"sys/fs/cgroup/a/cpu.max", "250000 100000"},
                       {"sys/fs/cgroup/a/b/cpu.max", "max 100000"}}),
            3);
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "5000 100000"}}), 1);
  // A container of version 1 sees the host's path, and only its own group.
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "5:memory:/c\n4:cpu,cpuacct:/c"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            2);
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "0::/"}}), SIZE_MAX);
}

}  // namespace
}  // namespace curvet
