#pragma once

#include <cstddef>
#include <filesystem>

namespace curvet {

// How many processors this process may run on, and its cgroup has the time for.
size_t ProcessorCount();

// The least quota of the process's cgroup and those above it, in processors rounded up; SIZE_MAX
// without one. `root` holds proc/ and sys/.
size_t ProcessorQuota(const std::filesystem::path& root);

// Reading and writing is about a quarter of a call's work.
inline size_t IoThreadCount() { return (ProcessorCount() + 3) / 4; }

}  // namespace curvet
