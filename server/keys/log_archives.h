// The signing log's full files: signing-TIME.log beside it, and then signing-TIME.log.gz.
#pragma once

#include <filesystem>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace curvet::log_archives {

// Renames the log, or the file that it links to.
absl::Status Add(const std::filesystem::path& log);

std::vector<std::filesystem::path> Uncompressed(const std::filesystem::path& log);
// A crash at any point loses nothing.
absl::Status Compress(const std::filesystem::path& archive);

// Deletes the compressed ones whose last line was written before `time`.
absl::Status DeleteBefore(const std::filesystem::path& log, absl::Time time);

// With the log itself.
uint64_t TotalSize(const std::filesystem::path& log);

}  // namespace curvet::log_archives
