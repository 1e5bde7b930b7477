#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/config.h"
#include "store/transaction.h"

namespace curvet::store {

struct User {
  std::string id;
  std::string username;  // normalised
  bool enabled = true;
  absl::Time create_time;
};

struct PasswordCredential {
  int64_t version = 1;
  std::string credential_id;
  int64_t opaque_key_version = 0;
  KsfConfig ksf;
  Secret record;
};

struct KsfProfile {
  KsfConfig ksf;
  int64_t credentials = 0;
};

// Inserts the user, or updates the one with that ID.
absl::Status SaveUser(Transaction& tx, const User& user);
absl::StatusOr<std::optional<User>> FindUser(Transaction& tx, std::string_view username);

absl::Status InsertPasswordCredential(Transaction& tx, std::string_view user_id,
                                      const PasswordCredential& credential);
absl::StatusOr<std::optional<PasswordCredential>> FindPasswordCredential(Transaction& tx,
                                                                         std::string_view user_id);

// The profiles that have credentials, in a fixed order.
absl::StatusOr<std::vector<KsfProfile>> ListKsfProfiles(Transaction& tx);

}  // namespace curvet::store
