#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "keys/settings.h"
#include "store/file.h"

namespace curvet {

// The file in which this server records each signature, as a line of JSON, before it releases it.
class SigningLog {
 public:
  struct Entry {
    absl::Time time;
    std::string_view actor;
    std::string_view key;
    uint32_t key_version;
    const char* hash_name;  // such as "signature_sha256"
  };

  static absl::StatusOr<std::unique_ptr<SigningLog>> Open(const std::filesystem::path& path,
                                                          const SigningLogSettings& settings = {});
  ~SigningLog();

  // The start of a line, which the signatures of one call and key share.
  static std::string HeadOf(const Entry& entry);
  // Only the hash of `value` is written: a signature may be part of a bearer token.
  static void AddLine(std::string& lines, std::string_view head, std::string_view value);

  // Fails with UNAVAILABLE (AUDIT_UNAVAILABLE) if the write fails, and until a Sync finds it
  // mended.
  absl::Status Append(std::string_view lines);

  // Flushes what was appended to the disk, and starts a new file if this one is full or was moved
  // away. One thread calls it, every 100 ms.
  void Sync();

  // Compresses one full file, if there is one. Another thread calls it.
  absl::Status Compress();
  // Signing stops while less is free. The server stays ready, so that logins and revocations reach
  // it.
  uint64_t free_space_floor() const { return floor_; }

  // Whether the last Sync worked, and has found room again if a write failed.
  absl::Status health() const;

 private:
  SigningLog(std::filesystem::path path, const SigningLogSettings& settings)
      : path_(std::move(path)), settings_(settings) {}

  absl::Status Reopen();
  absl::Status StartNewFileIfDue();
  void CheckFreeSpace();

  const std::filesystem::path path_;
  const SigningLogSettings settings_;
  std::atomic<uint64_t> floor_ = 0;
  std::atomic<bool> below_floor_ = false;
  std::mutex archives_mutex_;  // held while an archive may still be appended to
  mutable std::mutex mutex_;
  std::shared_ptr<const store::File> file_;
  bool unsynced_ = false;
  bool torn_ = false;  // the file ends in part of a line
  bool healthy_ = true;
};

}  // namespace curvet
