#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "store/rows.h"

namespace curvet::rows {

inline constexpr store::Topic kApiTokenTopic = {"api_token"};  // by ID

// No deployment has this epoch, so a suspect stays one through later restores.
inline constexpr int64_t kSuspectEpoch = 0;

// A workload role has a row here, whose secret nobody has. So it descends, expires, is revoked and
// is held as a token does.
inline constexpr std::string_view kRoleIdPrefix = "role-";
inline bool IsRoleId(std::string_view id) { return id.starts_with(kRoleIdPrefix); }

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
  std::string maker = {};  // the ID of the token that made it; empty for "admin"
  bool held = false;       // set by a read, if `epoch` is not the current one
};

absl::Status InsertApiToken(Transaction& tx, const ApiToken& token);
// Stores `revoke_time` and `epoch`. The other members must be as they were read.
absl::Status UpdateApiToken(Transaction& tx, const ApiToken& token);

// These also find a token that is expired, revoked or held.
absl::StatusOr<std::optional<ApiToken>> FindApiToken(Transaction& tx, std::string_view secret_hash);
absl::StatusOr<std::optional<ApiToken>> FindApiTokenById(Transaction& tx, std::string_view id);
// Up to `limit` tokens whose IDs come after `after`, in bytewise order.
absl::StatusOr<std::vector<ApiToken>> ListApiTokens(Transaction& tx, std::string_view after,
                                                    int64_t limit);

// The tokens that `id` made, those that they made, and so on, by ID. It leaves out `spared_id` and
// what descends from that one.
absl::StatusOr<std::vector<ApiToken>> ListDescendants(Transaction& tx, std::string_view id,
                                                      std::string_view spared_id);
// The IDs of its maker, of that one's, and so on.
absl::StatusOr<std::vector<std::string>> ListAncestors(Transaction& tx, std::string_view id);

// The hash and the expiry of each token that is neither revoked nor expired, or only of `id` if it
// is not empty. Their tags are not checked, so they may grant nothing.
absl::StatusOr<std::vector<std::pair<std::string, absl::Time>>> ListLiveTokenHashes(
    Transaction& tx, std::string_view id);

absl::Status DeleteApiToken(Transaction& tx, std::string_view id);

absl::StatusOr<std::vector<Held>> ListHeldApiTokens(Transaction& tx, std::string_view after,
                                                    int64_t limit);

}  // namespace curvet::rows
