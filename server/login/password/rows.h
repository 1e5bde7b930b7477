#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "login/password/settings.h"
#include "store/rows.h"

namespace curvet::rows {

struct PasswordCredential {
  int64_t version = 1;
  std::string credential_id;
  int64_t opaque_key_version = 0;
  KsfConfig ksf;
  Secret record;
  std::string wrapped_data_key;  // by the client, under this credential's export key; or empty
};

struct KsfProfile {
  KsfConfig ksf;
  int64_t credentials = 0;
};

struct NewCredential {
  std::string user_id;
  PasswordCredential credential;
};

// For users that this write has made, and so no other can see.
absl::Status InsertPasswordCredentials(Transaction& tx, std::span<const NewCredential> credentials);
absl::Status ReplacePasswordCredential(Transaction& tx, std::string_view user_id,
                                       const PasswordCredential& credential);
absl::StatusOr<bool> IsOpaqueKeyInUse(Transaction& tx, int64_t version);
absl::StatusOr<std::optional<PasswordCredential>> FindPasswordCredential(Transaction& tx,
                                                                         std::string_view user_id);

// The profiles that have credentials, in a fixed order.
absl::StatusOr<std::vector<KsfProfile>> ListKsfProfiles(Transaction& tx);

absl::Status DeletePasswordCredential(Transaction& tx, std::string_view user_id);

// A client that has logged in with a user's password. Only the hash of its token is stored.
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

}  // namespace curvet::rows
