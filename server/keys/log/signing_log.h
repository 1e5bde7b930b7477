#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "keys/log/chain_file.h"
#include "keys/log/line.h"
#include "keys/settings.h"
#include "store/file.h"
#include "store/store.h"

namespace curvet {

// The file in which this server records each signature, as a line of JSON, before it releases it.
class SigningLog {
 public:
  // Goes on with the chain that the data directory has, or starts one.
  static absl::StatusOr<std::unique_ptr<SigningLog>> Open(store::Store& store,
                                                          const SigningLogSettings& settings = {});
  ~SigningLog();

  const std::filesystem::path& path() const { return path_; }
  const std::string& id() const { return id_; }
  const LogKeys& keys() const { return keys_; }

  // Fails with UNAVAILABLE (AUDIT_UNAVAILABLE) if the write fails, and until a Sync finds it
  // mended.
  absl::Status Append(LogLines& lines);

  // Flushes what was appended to the disk, and starts a new file if this one is full or was moved
  // away. One thread calls it, every 100 ms.
  void Sync();

  // Compresses one full file, if there is one. Another thread calls it.
  absl::Status Compress();
  // Deletes the archives whose last line was written before `time`, and records how far they went.
  absl::Status DeleteBefore(absl::Time time);

  // The last entry, once a power cut can no longer lose it.
  absl::StatusOr<ChainHead> SyncedHead() const;
  // Keeps that in signing.chain, for a start that finds the log moved away or cut short.
  absl::Status RecordHead();
  ChainRecord record() const;

  // Signing stops while less is free. The server stays ready, so that logins and revocations reach
  // it.
  uint64_t free_space_floor() const { return floor_; }

  // Whether the last Sync worked, and has found room again if a write failed.
  absl::Status health() const;

 private:
  SigningLog(std::filesystem::path path, const SigningLogSettings& settings, const LogKeys& keys,
             ChainFile chain_file, const ChainRecord& record)
      : path_(std::move(path)),
        settings_(settings),
        keys_(keys),
        id_(record.log),
        chain_file_(std::move(chain_file)),
        record_(record),
        head_(record.head) {}

  absl::Status Reopen();
  void ReadEndOfFile();  // under the lock
  absl::Status StartNewFileIfDue();
  void CheckFreeSpace();

  const std::filesystem::path path_;
  const SigningLogSettings settings_;
  const LogKeys keys_;
  const std::string id_;
  mutable std::mutex record_mutex_;  // for the next two
  const ChainFile chain_file_;
  ChainRecord record_;
  std::atomic<uint64_t> floor_ = 0;
  std::atomic<bool> below_floor_ = false;
  std::mutex archives_mutex_;  // held while an archive may still be appended to
  mutable std::mutex mutex_;
  std::shared_ptr<const store::File> file_;
  bool unsynced_ = false;
  ChainHead head_, next_head_;
  bool inside_line_ = false;  // the file does not end in a line end
  bool torn_ = false;         // its last line is not whole
  std::string text_;          // of the last write, kept for its memory
  bool healthy_ = true;
};

}  // namespace curvet
