// What the holder of the master key can do without the API. A command that is cut short can be run
// again. docs/operating/operations.md describes them.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "store/config.h"

namespace curvet::maintenance {

// These read one snapshot, and work beside a running server.
absl::Status BackUp(const store::Config& config, const std::string& path);
absl::Status Check(const store::Config& config);

// These write. With SQLite they fail while a server holds the data directory.
absl::Status Restore(const store::Config& config, const std::string& path);
absl::Status StartNewEpoch(const store::Config& config);
// Holds the tokens that can make or revoke tokens, or with `leaked` all.
absl::Status ResetAdminToken(const store::Config& config, bool leaked);
// `next` is `config` with the new key's source.
absl::Status RotateMasterKey(const store::Config& config, const store::Config& next);
absl::Status FinishRotation(const store::Config& config);

}  // namespace curvet::maintenance
