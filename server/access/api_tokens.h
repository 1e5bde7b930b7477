#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "access/rows.h"
#include "base/limits.h"
#include "rpc/endpoints.h"
#include "store/store.h"

namespace curvet {

inline constexpr size_t kTokenIdSize = 8;  // in bytes, which an ID spells in hex
// The IDs of the tokens that roles give start with this.
inline constexpr std::string_view kWorkloadIdPrefix = "workload:";

struct TokenOrder {
  std::string_view description;
  std::vector<std::string> actions;
  std::vector<std::string> key_prefixes;
  std::optional<absl::Duration> lifetime;  // none: as long as the caller's token
  std::string_view request_id;
};

struct IssuedToken {
  rows::ApiToken stored;
  std::string secret;
};

struct Revocation {
  rows::ApiToken token;
  std::vector<rows::ApiToken> ended;  // its descendants that were revoked with it, or since
  size_t kept = 0;                    // its descendants that are neither revoked nor expired
};

// Fails with UNAUTHENTICATED unless the caller's token still works. A call that was let in just
// before its token ended must not make tickets, or make, revoke or revive tokens, after it.
absl::StatusOr<rows::ApiToken> RereadCaller(store::Transaction& tx, const Caller& caller);

// For a token that `role` gave, which has no row. RereadCaller makes one up from the role's.
Grant GrantOfRole(const rows::ApiToken& role, std::string id, absl::Time create_time,
                  absl::Time expire_time);

// What the things that the caller makes end with: its token's ID, or for a workload its role's.
std::string MakerId(const Caller& caller);

// Whether `token` allows no more than the caller's.
bool IsWithin(const Caller& caller, const rows::ApiToken& token);

// Ends a feature's unused tickets or codes whose maker is `token_id`.
using EndWhatItMade = std::function<absl::Status(store::Transaction&, std::string_view token_id)>;

// The life cycle of API tokens. A caller makes, sees and revokes only those that allow no more than
// its own.
class ApiTokens {
 public:
  // A token may have the permissions of `endpoints` as its actions. All four must outlive this.
  ApiTokens(store::Store& store, const Endpoints& endpoints, const Limits& limits,
            const std::vector<EndWhatItMade>& enders)
      : store_(store), endpoints_(endpoints), limits_(limits), enders_(enders) {}

  absl::StatusOr<IssuedToken> Create(const Caller& caller, const TokenOrder& order);
  // Inserts the row of a role. It needs Scope::Everything().
  absl::StatusOr<rows::ApiToken> AddForRole(store::Transaction& tx, const Caller& caller,
                                            const TokenOrder& order);
  // Up to `count` tokens whose IDs come after `after`.
  absl::StatusOr<std::vector<rows::ApiToken>> List(const Caller& caller, std::string_view after,
                                                   uint32_t count);
  // By default the descendants end too, unless the caller is one of them and so is replacing the
  // token. Such a caller and its own descendants always stay. When descendants end, so do the
  // unused tickets and pairing codes that they and the token made. What descends from a role has
  // none of those ways to outlast it.
  absl::StatusOr<Revocation> Revoke(const Caller& caller, std::string_view id,
                                    std::optional<bool> with_descendants);
  absl::StatusOr<Revocation> Revoke(store::Transaction& tx, const Caller& caller,
                                    std::string_view id, std::optional<bool> with_descendants);

 private:
  absl::Status CheckOrder(const TokenOrder& order) const;
  absl::StatusOr<rows::ApiToken> Draft(const Caller& caller, const TokenOrder& order,
                                       std::string_view secret) const;

  store::Store& store_;
  const Endpoints& endpoints_;
  const Limits& limits_;
  const std::vector<EndWhatItMade>& enders_;
};

}  // namespace curvet
