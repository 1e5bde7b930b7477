#include "access/token_credential.h"

#include <mutex>

#include "absl/time/clock.h"
#include "access/rows.h"
#include "base/errors.h"
#include "base/log.h"
#include "rpc/refusal.h"

namespace curvet {
namespace {

constexpr size_t kCachedTokens = 10'000;

absl::Status Unauthenticated(std::string_view reason, std::string_view message) {
  return Error(absl::StatusCode::kUnauthenticated, reason, message);
}

}  // namespace

TokenCredential::TokenCredential(store::Store& store) : store_(store), cache_(kCachedTokens) {
  store.OnChange(rows::kApiTokenTopic, [this](const store::Store::Notice& notice) {
    cache_.ForgetAll();
    if (notice.is_new) Learn(notice.subject);
  });
  Learn("");
}

void TokenCredential::Learn(std::string_view id) {
  const auto hashes =
      store_.ReadValue([&](store::Transaction& tx) { return rows::ListLiveTokenHashes(tx, id); });
  if (!hashes.ok()) {  // Each is then learnt at its first use.
    LogWarning("cannot read the API tokens", {{"error", hashes.status().ToString()}});
    return;
  }
  const absl::Time now = absl::Now();
  std::lock_guard lock(live_mutex_);
  std::erase_if(live_, [now](const auto& entry) { return entry.second <= now; });
  live_.insert(hashes->begin(), hashes->end());
}

bool TokenCredential::Recognizes(std::string_view bearer_token) {
  if (other_ && bearer_token.starts_with(other_prefix_)) return other_->Recognizes(bearer_token);
  const std::string hash = Blake2b(bearer_token);
  std::shared_lock lock(live_mutex_);
  const auto found = live_.find(hash);
  return found != live_.end() && absl::Now() < found->second;
}

std::string TokenCredential::IdOf(std::string_view bearer_token) {
  if (other_ && bearer_token.starts_with(other_prefix_)) return other_->IdOf(bearer_token);
  const std::string hash = Blake2b(bearer_token);
  std::shared_lock lock(live_mutex_);
  const auto found = ids_.find(hash);
  return found == ids_.end() ? "" : found->second;
}

absl::StatusOr<Caller> TokenCredential::Identify(std::string_view bearer_token,
                                                 std::string_view permission) {
  if (other_ && bearer_token.starts_with(other_prefix_)) {
    return other_->Identify(bearer_token, permission);
  }
  if (bearer_token.empty()) {
    return Unauthenticated("TOKEN_MISSING", "send an API token as `authorization: Bearer TOKEN`");
  }
  // First, because it is also what stops a server whose caches may be stale.
  ASSIGN_OR_RETURN(const absl::Time now, store_.CachedNow());
  const std::string hash = Blake2b(bearer_token);
  ASSIGN_OR_RETURN(const auto token, cache_.Get(hash, [&] { return Load(hash); }));
  const std::string& id = token->grant.token_id;
  RETURN_IF_ERROR(RefusedToToken(token->refusal, id));
  if (now >= token->expire_time) {
    return RefusedToToken(Unauthenticated("TOKEN_EXPIRED", "the token has expired"), id);
  }

  Caller caller(std::shared_ptr<const Grant>(token, &token->grant));
  RETURN_IF_ERROR(caller.CheckPermission(permission));
  return caller;
}

absl::StatusOr<std::shared_ptr<const TokenCredential::CachedToken>> TokenCredential::Load(
    std::string_view secret_hash) {
  std::shared_ptr<const CachedToken> loaded;
  const absl::Status status = store_.Read([&](store::Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(const auto token, rows::FindApiToken(tx, secret_hash));
    if (!token) {
      return Unauthenticated("TOKEN_INVALID", "the token is not an API token of this deployment");
    }
    absl::Status refusal;
    if (token->revoke_time != store::kNever) {
      refusal = Unauthenticated("TOKEN_INVALID", "the token has been revoked");
    } else if (token->held) {
      refusal = Unauthenticated("TOKEN_HELD",
                                "the token is held since a restore or a reset of the admin token");
    }
    loaded = std::make_shared<CachedToken>(
        Grant{token->id, token->actions, token->key_prefixes, token->secret_hash},
        token->expire_time, refusal);
    return absl::OkStatus();
  });
  std::lock_guard lock(live_mutex_);
  if (absl::IsUnauthenticated(status.ok() ? loaded->refusal : status))
    live_.erase(std::string(secret_hash));
  RETURN_IF_ERROR(status);
  if (loaded->refusal.ok()) live_.emplace(secret_hash, loaded->expire_time);
  if (ids_.size() > kCachedTokens) ids_.erase(ids_.begin());
  ids_.emplace(secret_hash, loaded->grant.token_id);
  return loaded;
}

}  // namespace curvet
