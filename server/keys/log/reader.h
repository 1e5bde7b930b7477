// Reading the signing log's files, compressed or not, while the server goes on changing them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "store/file.h"

struct gzFile_s;

namespace curvet {

class LogReader {
 public:
  // Fails with NOT_FOUND if the file has gone.
  static absl::StatusOr<LogReader> Open(const std::filesystem::path& path);
  // It moves the file's position.
  static absl::StatusOr<LogReader> Of(const store::File& file);

  // Without its line end, and valid until the next call. One of over 1 MiB comes in parts.
  std::optional<std::string_view> Next();
  // Whether Next gave nothing because the rest is damaged.
  bool failed() const { return failed_; }

  // Of the next line, in the uncompressed text.
  uint64_t offset() const { return offset_; }
  void Seek(uint64_t offset);

  // Reads the first lines, for a name that stays when the file grows, is renamed or is compressed.
  // Such names sort in the order in which a log wrote its files. Empty if no line is like ours.
  std::string Identify();

 private:
  explicit LogReader(gzFile_s* file);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  size_t used_ = 0;  // of the buffer
  uint64_t offset_ = 0;
  bool ended_ = false;
  bool failed_ = false;
};

struct LogFile {
  std::filesystem::path path;
  std::string identity;  // empty if it has something other than lines, or cannot be read
  std::string place;     // the identity, and a number that tells copies apart

  // Whether it starts with a line of that log, or of an earlier release.
  bool MayHold(const std::string& log) const {
    return identity.starts_with("1" + log) || identity.starts_with("0");
  }
};

// The files beside `log` that may be its own, whoever renamed them, by place. None is empty.
absl::StatusOr<std::vector<LogFile>> ListLogFiles(const std::filesystem::path& log);

}  // namespace curvet
