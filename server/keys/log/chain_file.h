#pragma once

#include <optional>
#include <string>

#include "keys/log/line.h"
#include "store/file.h"

namespace curvet {

// What a log's own files cannot say once some of them are gone.
struct ChainRecord {
  std::string log;
  ChainHead head;                // an entry that is on the disk
  uint64_t deleted_through = 0;  // the last entry that retention has deleted
  std::string deleted_time;      // of that entry
};

// signing.chain, which holds that under a MAC. It is one sector, written in place, so that a full
// disk cannot stop retention.
class ChainFile {
 public:
  static absl::StatusOr<ChainFile> Open(const std::filesystem::path& log, const LogKeys& keys);

  // Nothing if the file is new, or not authentic.
  std::optional<ChainRecord> Read() const;
  absl::Status Write(const ChainRecord& record) const;

 private:
  ChainFile(store::File file, const LogKeys& keys) : file_(std::move(file)), keys_(keys) {}

  store::File file_;
  const LogKeys keys_;
};

}  // namespace curvet
