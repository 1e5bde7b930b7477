// Clients that have logged in with a user's password. Only the hashes of their tokens are stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "store/transaction.h"

namespace curvet::store {

struct KnownClient {
  std::string_view secret_hash;
  std::string_view user_id;
  int64_t credential_version = 0;
};

// Adds or renews the client, then forgets the user's stalest others beyond `per_user` in all.
absl::Status SaveKnownClient(Transaction& tx, const KnownClient& client, absl::Time expire_time,
                             int64_t per_user);

// When just this client expires, if it exists and has not yet.
absl::StatusOr<std::optional<absl::Time>> FindKnownClient(Transaction& tx,
                                                          const KnownClient& client);

}  // namespace curvet::store
