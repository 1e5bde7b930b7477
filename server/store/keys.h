#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/transaction.h"

namespace curvet::store {

// migrations/002_keys.sql describes the members.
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
};

struct KeyVersion {
  int64_t version = 0;
  bool enabled = true;
  bool imported = false;
  std::string public_key;
  absl::Time create_time;
  Secret private_key;
};

// Inserts the key, or updates the one of that name.
absl::Status SaveKey(Transaction& tx, const Key& key);
absl::StatusOr<std::optional<Key>> FindKey(Transaction& tx, std::string_view name);
// Up to `limit` keys whose names start with `prefix` and come after `after`, in bytewise order.
absl::StatusOr<std::vector<Key>> ListKeys(Transaction& tx, std::string_view prefix,
                                          std::string_view after, int64_t limit);
// In the same way, the names of keys that are due to be rotated or destroyed. Held keys never are,
// and disabled ones are not rotated.
absl::StatusOr<std::vector<std::string>> ListDueKeys(Transaction& tx, std::string_view after,
                                                     int64_t limit);
// With all its versions.
absl::Status DestroyKey(Transaction& tx, const Key& key);

absl::Status InsertKeyVersion(Transaction& tx, const Key& key, const KeyVersion& version);
// Stores `enabled`. The other members must be as they were read.
absl::Status UpdateKeyVersion(Transaction& tx, const Key& key, const KeyVersion& version);
// The versions from `first` to `last`, in order. Fails with DATA_LOSS if one is missing.
absl::StatusOr<std::vector<KeyVersion>> ReadKeyVersions(Transaction& tx, const Key& key,
                                                        int64_t first, int64_t last);

}  // namespace curvet::store
