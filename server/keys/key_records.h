// The reads and writes that the parts of KeyManager share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "keys/key_manager.h"
#include "keys/rows.h"

namespace curvet {

// At most one version, the latest, is published and waits to sign.
inline bool HasPublishedVersion(const rows::Key& key) {
  return key.latest_version > key.current_version;
}

// `field` is the request's that gave `version`.
absl::StatusOr<KeyInfo> Describe(store::Transaction& tx, const rows::Key& key, int64_t version,
                                 std::string_view field = "version");

// Saves `key` with `pair` as its latest version. `current_version` is saved as it is.
absl::Status AppendVersion(store::Transaction& tx, rows::Key& key, const KeyPair& pair);

// Stores and audits a change of `version.enabled`.
absl::Status SaveEnabled(store::Transaction& tx, const Caller& caller, const rows::Key& key,
                         rows::KeyVersion& version, bool enabled);

void Audit(store::Transaction& tx, const Caller& caller, std::string_view action,
           std::string_view name, std::string detail = "");

}  // namespace curvet
