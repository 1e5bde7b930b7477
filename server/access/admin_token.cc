#include "access/admin_token.h"

#include <limits>
#include <nlohmann/json.hpp>
#include "access/rows.h"
#include "base/errors.h"
#include "store/audit.h"
#include "store/secret_files.h"

namespace curvet {
namespace {

using store::Transaction;

rows::ApiToken AdminToken(const Transaction& tx, std::string_view secret, std::string description) {
  return {.id = "admin",
          .secret_hash = Blake2b(secret),
          .description = std::move(description),
          .actions = {"*"},
          .key_prefixes = {""},
          .epoch = tx.epoch,
          .create_time = tx.now()};
}

bool ChangesTokens(std::string_view action) {
  return action == "*" || ((action.starts_with("tokens.") || action.starts_with("workloads.")) &&
                           !action.ends_with(".read"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<store::Store>> OpenDeployment(const store::Config& config) {
  return store::Store::Open(config, [&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(const Secret secret,
                     store::ReadOrCreateAdminToken(store::AdminTokenPath(config)));
    return rows::InsertApiToken(tx, AdminToken(tx, secret, "made at the first start"));
  });
}

absl::Status ReplaceAdminToken(Transaction& tx, std::string_view secret) {
  RETURN_IF_ERROR(rows::DeleteApiToken(tx, "admin"));
  RETURN_IF_ERROR(rows::InsertApiToken(tx, AdminToken(tx, secret, "made with the master key")));
  return store::AppendAudit(tx.sql, tx.keyring,
                            {"curvetd", "api_token.create", "admin", "replaces the one before"});
}

absl::StatusOr<std::string> HoldApiTokens(Transaction& tx, bool all) {
  using Json = nlohmann::ordered_json;
  ASSIGN_OR_RETURN(std::vector<rows::ApiToken> tokens,
                   rows::ListApiTokens(tx, "", std::numeric_limits<int64_t>::max()));
  Json lists = {{"held", Json::array()}, {"working", Json::array()}};
  std::vector<store::Change> holds;
  for (rows::ApiToken& token : tokens) {
    if (token.id == "admin" || token.revoke_time != store::kNever) continue;
    // An expired one too, since the clock may be wrong.
    if (token.epoch != rows::kSuspectEpoch &&
        (all || std::ranges::any_of(token.actions, ChangesTokens))) {
      token.held = true;
      token.epoch = rows::kSuspectEpoch;
      RETURN_IF_ERROR(rows::UpdateApiToken(tx, token));
      holds.push_back({"curvetd", "api_token.hold", token.id, ""});
    }
    if (token.expire_time <= tx.now()) continue;
    lists[token.held ? "held" : "working"].push_back({{"id", token.id},
                                                      {"maker", token.maker},
                                                      {"description", token.description},
                                                      {"actions", token.actions}});
  }
  RETURN_IF_ERROR(store::AppendAudit(tx.sql, tx.keyring, holds));
  // A description must not reach the terminal as control characters.
  return lists.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace curvet
