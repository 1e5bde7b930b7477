// What a deployment's database knows of its signing logs: their key, and which there are.
#pragma once

#include <map>
#include <string>

#include "keys/log/line.h"
#include "store/store.h"

namespace curvet {

struct KnownLog {
  std::string replica;  // the host and data directory that last took it up
  std::string start_time;
  // If it took over a log without a chain, the time up to which lines need none. Else empty.
  std::string unchained_until;
};

using KnownLogs = std::map<std::string, KnownLog>;  // by ID

absl::StatusOr<LogKeys> LoadLogKeys(store::Store& store);
absl::StatusOr<KnownLogs> ReadKnownLogs(store::Store& store);

// Records that this replica now keeps the log. Call it before the log's file is made.
absl::Status IntroduceLog(store::Store& store, const std::string& id);

// Whether this replica is the one that should have the log.
bool WasKeptHere(const store::Config& config, const KnownLog& log);

}  // namespace curvet
