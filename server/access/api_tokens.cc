#include "access/api_tokens.h"

#include <algorithm>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "base/label.h"
#include "base/log.h"
#include "base/text.h"
#include "rpc/refusal.h"
#include "store/requests.h"

namespace curvet {
namespace {

using rows::ApiToken;
using store::Transaction;

constexpr int64_t kRowsAtATime = 1000;

absl::Status TooWide(std::string_view field, std::string_view message) {
  return Error(absl::StatusCode::kPermissionDenied, "SCOPE_TOO_WIDE", message, field);
}

absl::Status CheckWithin(const Caller& caller, const ApiToken& token) {
  for (const std::string& action : token.actions) {
    if (!caller.HasAction(action))
      return TooWide("actions", "the caller's token does not allow " + action);
  }
  for (const std::string& prefix : token.key_prefixes) {
    if (!caller.CanAccessKey(prefix)) {
      return TooWide("key_prefixes", "the caller's token does not reach all those keys");
    }
  }
  return absl::OkStatus();
}

bool IsLastingAdmin(const ApiToken& token) {
  return token.revoke_time == store::kNever && token.expire_time == store::kNever && !token.held &&
         !rows::IsRoleId(token.id) && std::ranges::count(token.actions, "*") > 0 &&
         std::ranges::count(token.key_prefixes, "") > 0;
}

// Verifying is left out: it also works with a public key in the request.
bool NeedsKeys(std::string_view action) {
  return action == "*" || (action.starts_with("keys.") && action != "keys.verify");
}

// Up to `count` of the tokens after `after` that `wanted` accepts.
absl::StatusOr<std::vector<ApiToken>> Select(Transaction& tx, std::string after, size_t count,
                                             absl::FunctionRef<bool(const ApiToken&)> wanted) {
  std::vector<ApiToken> selected;
  while (true) {
    ASSIGN_OR_RETURN(const std::vector<ApiToken> rows,
                     rows::ListApiTokens(tx, after, kRowsAtATime));
    for (const ApiToken& token : rows) {
      if (wanted(token)) selected.push_back(token);
      if (selected.size() == count) return selected;
    }
    if (std::ssize(rows) < kRowsAtATime) return selected;
    after = rows.back().id;
  }
}

std::string DescribeScope(const ApiToken& token) {
  const auto quote = [](std::string* out, const std::string& text) { *out += JsonString(text); };
  return "actions [" + absl::StrJoin(token.actions, ",") + "], key prefixes [" +
         absl::StrJoin(token.key_prefixes, ",", quote) + "]";
}

absl::Status CheckAnAdminStays(Transaction& tx, const std::vector<ApiToken>& ending) {
  std::set<std::string_view> admins;
  for (const ApiToken& token : ending) {
    if (IsLastingAdmin(token)) admins.insert(token.id);
  }
  if (admins.empty()) return absl::OkStatus();
  const auto stays = [&](const ApiToken& token) {
    return IsLastingAdmin(token) && !admins.contains(token.id);
  };
  ASSIGN_OR_RETURN(const std::vector<ApiToken> others, Select(tx, "", 1, stays));
  if (!others.empty()) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition, "LAST_ADMIN_TOKEN",
               "no token that allows everything for ever would be left; make another, and revoke "
               "this one with it",
               "id");
}

absl::Status Insert(Transaction& tx, const Caller& caller, ApiToken& token,
                    std::optional<absl::Duration> lifetime) {
  ASSIGN_OR_RETURN(const ApiToken maker, RereadCaller(tx, caller));
  token.maker = MakerId(caller);
  token.epoch = tx.epoch;
  token.create_time = tx.now();
  token.expire_time = lifetime ? tx.now() + *lifetime : maker.expire_time;
  if (token.expire_time > maker.expire_time) {
    return TooWide("lifetime",
                   "the token would outlive the caller's; leave lifetime out to match it");
  }
  tx.Audit({maker.id, "api_token.create", token.id, DescribeScope(token)});
  return rows::InsertApiToken(tx, token);
}

// Sorted, with "*" and each family.
std::vector<std::string> ActionsOf(const Endpoints& endpoints) {
  std::set<std::string> actions = {"*"};
  for (const Endpoint& endpoint : endpoints.endpoints()) {
    const std::string& permission = endpoint.permission;
    if (permission == kAnonymousPermission || permission == kAnyTokenPermission ||
        IsAccountPermission(permission)) {
      continue;
    }
    actions.insert({permission, permission.substr(0, permission.find('.')) + ".*"});
  }
  return {actions.begin(), actions.end()};
}

absl::Status NotFound() {
  return Error(absl::StatusCode::kNotFound, "TOKEN_NOT_FOUND",
               "no token within the caller's rights has that ID", "id");
}

}  // namespace

// It has no hash to be told by, so that member holds what the two functions below need.
Grant GrantOfRole(const ApiToken& role, std::string id, absl::Time create_time,
                  absl::Time expire_time) {
  return {std::move(id), role.actions, role.key_prefixes,
          std::string(store::Encode(
              {role.id, absl::ToUnixMillis(create_time), absl::ToUnixMillis(expire_time)}))};
}

std::string MakerId(const Caller& caller) {
  if (!caller.id().starts_with(kWorkloadIdPrefix)) return std::string(caller.id());
  return std::string(store::FieldReader(caller.secret_hash()).Bytes());
}

absl::StatusOr<ApiToken> RereadCaller(Transaction& tx, const Caller& caller) {
  ASSIGN_OR_RETURN(std::optional<ApiToken> token, rows::FindApiTokenById(tx, MakerId(caller)));
  const bool is_workload = caller.id().starts_with(kWorkloadIdPrefix);
  if (!token || token->revoke_time != store::kNever || token->held ||
      (!is_workload && token->secret_hash != caller.secret_hash())) {
    return RefusedToToken(
        Error(absl::StatusCode::kUnauthenticated, "TOKEN_INVALID", "the token was revoked"),
        caller.id());
  }
  if (is_workload) {
    store::FieldReader fields(caller.secret_hash());
    token->id = caller.id();
    token->maker = fields.Bytes();
    token->create_time = absl::FromUnixMillis(fields.Int());
    token->expire_time = absl::FromUnixMillis(fields.Int());
  }
  return *std::move(token);
}

bool IsWithin(const Caller& caller, const ApiToken& token) {
  return CheckWithin(caller, token).ok();
}

absl::Status ApiTokens::CheckOrder(const TokenOrder& order) const {
  RETURN_IF_ERROR(CheckLabel("description", order.description, limits_.name_bytes));
  RETURN_IF_ERROR(CheckLabel("request_id", order.request_id, limits_.name_bytes));
  if (order.actions.empty()) return InvalidField("actions", "is required");
  const std::vector<std::string> known_actions = ActionsOf(endpoints_);
  for (const std::string& action : order.actions) {
    if (std::ranges::binary_search(known_actions, action)) continue;
    const std::string closest = Closest(action, known_actions);
    return Error(absl::StatusCode::kInvalidArgument, "UNKNOWN_ACTION",
                 closest.empty() ? "an action is unknown; the known ones are " +
                                       absl::StrJoin(known_actions, ", ")
                                 : "an action is unknown; did you mean " + closest + "?",
                 "actions");
  }
  if (order.key_prefixes.empty() && std::ranges::any_of(order.actions, NeedsKeys)) {
    return InvalidField("key_prefixes",
                        "is required with these actions; \"\" matches every key. The CLI takes "
                        "--key-prefix or --all-keys");
  }
  for (const std::string& prefix : order.key_prefixes) {
    RETURN_IF_ERROR(CheckLabel("key_prefixes", prefix, limits_.name_bytes));
    if (prefix.ends_with('*')) {
      return InvalidField("key_prefixes",
                          "takes the starts of names, not patterns: leave out the *");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<ApiToken> ApiTokens::Draft(const Caller& caller, const TokenOrder& order,
                                          std::string_view secret) const {
  RETURN_IF_ERROR(CheckOrder(order));
  ApiToken token;
  token.id = absl::BytesToHexString(RandomBytes(kTokenIdSize));
  token.secret_hash = Blake2b(secret);
  token.description = order.description;
  token.actions = order.actions;
  token.key_prefixes = order.key_prefixes;
  RETURN_IF_ERROR(CheckWithin(caller, token));
  return token;
}

absl::StatusOr<ApiToken> ApiTokens::AddForRole(Transaction& tx, const Caller& caller,
                                               const TokenOrder& order) {
  ASSIGN_OR_RETURN(ApiToken token, Draft(caller, order, RandomToken("")));
  token.id.insert(0, rows::kRoleIdPrefix);
  RETURN_IF_ERROR(Insert(tx, caller, token, order.lifetime));
  return token;
}

absl::StatusOr<IssuedToken> ApiTokens::Create(const Caller& caller, const TokenOrder& order) {
  const std::string secret = RandomToken("cvt_");
  ASSIGN_OR_RETURN(ApiToken token, Draft(caller, order, secret));
  const Secret content =
      store::Encode({"api_token.create", order.description, DescribeScope(token),
                     absl::ToInt64Milliseconds(order.lifetime.value_or(absl::ZeroDuration()))});
  const store::Request request{caller.id(), order.request_id, content,
                               store_.config().request_id_lifetime};
  return store_.WriteValue(
      store::Scope::Everything(), [&](Transaction& tx) -> absl::StatusOr<IssuedToken> {
        const auto insert = [&]() -> absl::StatusOr<Secret> {
          RETURN_IF_ERROR(Insert(tx, caller, token, order.lifetime));
          return Secret(secret);
        };
        ASSIGN_OR_RETURN(const Secret issued, store::RunOnce(tx, request, insert));
        ASSIGN_OR_RETURN(const auto stored, rows::FindApiToken(tx, Blake2b(issued)));
        if (!stored) return NotFound();
        return IssuedToken{*stored, std::string(issued)};
      });
}

absl::StatusOr<std::vector<ApiToken>> ApiTokens::List(const Caller& caller, std::string_view after,
                                                      uint32_t count) {
  return store_.ReadValue([&](Transaction& tx) {
    return Select(tx, std::string(after), count,
                  [&](const ApiToken& token) { return IsWithin(caller, token); });
  });
}

absl::StatusOr<Revocation> ApiTokens::Revoke(const Caller& caller, std::string_view id,
                                             std::optional<bool> with_descendants) {
  if (id.empty()) return InvalidField("id", "is required");
  RETURN_IF_ERROR(CheckLabel("id", id, limits_.name_bytes));
  return store_.WriteValue(store::Scope::Everything(), [&](Transaction& tx) {
    return Revoke(tx, caller, id, with_descendants);
  });
}

absl::StatusOr<Revocation> ApiTokens::Revoke(Transaction& tx, const Caller& caller,
                                             std::string_view id,
                                             std::optional<bool> with_descendants) {
  RETURN_IF_ERROR(RereadCaller(tx, caller).status());
  ASSIGN_OR_RETURN(const std::optional<ApiToken> token, rows::FindApiTokenById(tx, id));
  if (!token || !IsWithin(caller, *token)) return NotFound();
  ASSIGN_OR_RETURN(const std::vector<std::string> ancestors, rows::ListAncestors(tx, caller.id()));
  const bool replacing =
      std::ranges::count(ancestors, id) > 0 && std::ranges::none_of(ancestors, rows::IsRoleId);
  // Each allows no more than its maker, and so no more than the caller.
  ASSIGN_OR_RETURN(std::vector<ApiToken> descendants,
                   rows::ListDescendants(tx, id, replacing ? caller.id() : ""));

  const bool cascades = rows::IsRoleId(id) || with_descendants.value_or(!replacing);
  if (cascades) {
    for (const EndWhatItMade& end : enders_) {
      RETURN_IF_ERROR(end(tx, token->id));
      for (const ApiToken& each : descendants) RETURN_IF_ERROR(end(tx, each.id));
    }
  }

  Revocation revocation;
  std::vector<ApiToken> ending = {*token};
  for (ApiToken& descendant : descendants) {
    if (descendant.revoke_time != store::kNever) {
      // So that a retry gets the same list.
      if (descendant.revoke_time >= token->revoke_time) ending.push_back(std::move(descendant));
    } else if (cascades) {
      ending.push_back(std::move(descendant));
    } else if (descendant.expire_time > tx.now()) {
      ++revocation.kept;
    }
  }
  RETURN_IF_ERROR(CheckAnAdminStays(tx, ending));
  for (ApiToken& each : ending) {
    if (each.revoke_time != store::kNever) continue;
    each.revoke_time = tx.now();
    RETURN_IF_ERROR(rows::UpdateApiToken(tx, each));
    tx.Audit({std::string(caller.id()), "api_token.revoke", each.id,
              each.id == id ? "" : "descends from " + token->id});
  }
  revocation.token = std::move(ending.front());
  ending.erase(ending.begin());
  revocation.ended = std::move(ending);
  return revocation;
}

}  // namespace curvet
