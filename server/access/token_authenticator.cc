#include "access/token_authenticator.h"

#include "base/errors.h"
#include "store/api_tokens.h"

namespace curvet {
namespace {

constexpr size_t kCachedTokens = 10'000;

absl::Status Unauthenticated(std::string_view reason, std::string_view message) {
  return Error(absl::StatusCode::kUnauthenticated, reason, message);
}

}  // namespace

TokenAuthenticator::TokenAuthenticator(store::Store& store) : store_(store), cache_(kCachedTokens) {
  store.OnChange([this](const store::Change& change) {
    if (change.action.starts_with("api_token.")) cache_.ForgetAll();
  });
}

absl::StatusOr<Caller> TokenAuthenticator::Authenticate(std::string_view bearer_token,
                                                        std::string_view permission) {
  if (permission == kAnonymousPermission) return Caller();
  if (bearer_token.empty()) {
    return Unauthenticated("TOKEN_MISSING", "send an API token as `authorization: Bearer TOKEN`");
  }
  // First, because it is also what stops a server whose caches may be stale.
  ASSIGN_OR_RETURN(const absl::Time now, store_.CachedNow());
  const std::string hash = Blake2b(bearer_token);
  ASSIGN_OR_RETURN(const auto token, cache_.Get(hash, [&] { return Load(hash); }));
  if (now >= token->expire_time) return Unauthenticated("TOKEN_EXPIRED", "the token has expired");

  Caller caller(std::shared_ptr<const Grant>(token, &token->grant));
  RETURN_IF_ERROR(caller.CheckPermission(permission));
  return caller;
}

absl::StatusOr<std::shared_ptr<const TokenAuthenticator::CachedToken>> TokenAuthenticator::Load(
    std::string_view secret_hash) {
  std::shared_ptr<const CachedToken> loaded;
  RETURN_IF_ERROR(store_.Read([&](store::Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(const auto token, store::FindApiToken(tx, secret_hash));
    if (!token || token->revoke_time != store::kNever) {
      return Unauthenticated("TOKEN_INVALID", "the token is not an API token of this deployment");
    }
    if (token->epoch != tx.epoch) {
      return Unauthenticated("TOKEN_HELD", "the token is held since a restore");
    }
    loaded = std::make_shared<CachedToken>(Grant{token->id, token->actions, token->key_prefixes},
                                           token->expire_time);
    return absl::OkStatus();
  }));
  return loaded;
}

}  // namespace curvet
