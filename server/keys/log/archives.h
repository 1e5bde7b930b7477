// The signing log's full files: signing-TIME.log beside it, and then signing-TIME.log.gz.
#pragma once

#include <filesystem>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace curvet::log_archives {

// The log, or the file that it links to.
std::filesystem::path Resolved(const std::filesystem::path& log);

// Renames that file.
absl::Status Add(const std::filesystem::path& log);

std::vector<std::filesystem::path> Uncompressed(const std::filesystem::path& log);
// A crash at any point loses nothing.
absl::Status Compress(const std::filesystem::path& archive);

// The compressed ones that were last written before `time`, the oldest first.
std::vector<std::filesystem::path> WrittenBefore(const std::filesystem::path& log, absl::Time time);
absl::Status Delete(const std::filesystem::path& archive);

// With the log itself.
uint64_t TotalSize(const std::filesystem::path& log);

}  // namespace curvet::log_archives
