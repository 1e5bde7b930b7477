#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/transaction.h"

namespace curvet::store {

struct ApiToken {
  std::string id;
  std::string secret_hash;  // Blake2b of the whole token
  std::string description;
  std::vector<std::string> actions;
  std::vector<std::string> key_prefixes;
  int64_t epoch = 0;
  absl::Time create_time;
  absl::Time expire_time = kNever;
  absl::Time revoke_time = kNever;
};

absl::Status InsertApiToken(Transaction& tx, const ApiToken& token);

// Also finds a token that is expired, revoked or held.
absl::StatusOr<std::optional<ApiToken>> FindApiToken(Transaction& tx, std::string_view secret_hash);

}  // namespace curvet::store
