#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/rows.h"

namespace curvet::rows {

inline constexpr store::Topic kKeyTopic = {"key"};  // by name

inline constexpr size_t kMacKeySize = 32;

// The migrations describe the members.
struct Key {
  std::string name;
  std::string id;
  std::string algorithm;
  bool enabled = true;
  bool exportable = false;
  int64_t current_version = 0;
  int64_t latest_version = 0;
  int64_t rotation_period_ms = 0;
  absl::Time next_rotation_time = kNever;
  absl::Time destroy_time = kNever;
  int64_t epoch = 0;
  absl::Time create_time;
  int64_t skipped_versions = 0;
  int64_t version_epoch = 0;
  bool has_mac_keys = false;
  bool serves_jwks = false;
  bool deletion_allowed = false;
};

struct KeyVersion {
  int64_t version = 0;
  bool enabled = true;
  bool imported = false;
  std::string public_key;
  absl::Time create_time;
  Secret private_key;
  Secret mac_key{};  // of kMacKeySize bytes if the key has such, and otherwise empty
  std::string certificate_chain{};
  bool retired = false;
};

// Inserts the key, or updates the one of that name.
absl::Status SaveKey(Transaction& tx, const Key& key);
absl::StatusOr<std::optional<Key>> FindKey(Transaction& tx, std::string_view name);
// Up to `limit` keys whose names start with `prefix` and come after `after`, in bytewise order.
absl::StatusOr<std::vector<Key>> ListKeys(Transaction& tx, std::string_view prefix,
                                          std::string_view after, int64_t limit);
// In the same way, the names of keys that are due to be rotated or destroyed. Held keys never are,
// disabled ones are not rotated, and none is due while the clock is in doubt.
absl::StatusOr<std::vector<std::string>> ListDueKeys(Transaction& tx, std::string_view after,
                                                     int64_t limit);
// With all its versions.
absl::Status DestroyKey(Transaction& tx, const Key& key);

absl::Status InsertKeyVersion(Transaction& tx, const Key& key, const KeyVersion& version);
// Stores `enabled`, `retired` and `certificate_chain`. The other members must be as they were read.
absl::Status UpdateKeyVersion(Transaction& tx, const Key& key, const KeyVersion& version);
// Up to `limit` versions with numbers above `after`, in order. The numbers have a gap where the key
// was restored. Fails with DATA_LOSS if it can tell that one is missing, as it can if it reads all.
absl::StatusOr<std::vector<KeyVersion>> ReadKeyVersions(Transaction& tx, const Key& key,
                                                        int64_t after, int64_t limit);

absl::StatusOr<std::vector<Held>> ListHeldKeys(Transaction& tx, std::string_view after,
                                               int64_t limit);

}  // namespace curvet::rows
