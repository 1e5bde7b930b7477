#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/byte_strings.h"

namespace curvet::store {

// An open file or directory. Errors name its path.
class File {
 public:
  // `flags` are those of open(2). A new file gets mode 0600.
  static absl::StatusOr<File> Open(const std::filesystem::path& path, int flags);

  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File();

  absl::StatusOr<Secret> Read(size_t max_size) const;
  absl::Status Write(std::string_view bytes) const;
  absl::Status Sync() const;
  // Fails at once if the lock is held. It lasts until this is destroyed, or the process ends.
  absl::Status Lock() const;

  int descriptor() const { return descriptor_; }

 private:
  File(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  int descriptor_;
};

// 0 if it is absent.
uint64_t SizeOfFile(const std::filesystem::path& path);

// Makes durable the directory entry of `path`.
absl::Status SyncParent(const std::filesystem::path& path);

// Creates the directory, with mode 0700, and its parents, unless it exists.
absl::Status CreatePrivateDirectory(const std::filesystem::path& path);

// After a crash the file is whole or absent. An existing file is never replaced.
absl::Status CreateFileAtomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace curvet::store
