#include "login/account_authenticator.h"

#include "base/errors.h"

namespace curvet {

absl::StatusOr<Caller> AccountAuthenticator::Authenticate(std::string_view bearer_token,
                                                          std::string_view permission) {
  if (permission != kAccountPermission && permission != kFreshAccountPermission) {
    return api_tokens_.Authenticate(bearer_token, permission);
  }
  if (bearer_token.empty()) {
    return Error(absl::StatusCode::kUnauthenticated, "TOKEN_MISSING",
                 "send a login token as `authorization: Bearer TOKEN`");
  }
  return store_.ReadValue([&](store::Transaction& tx) -> absl::StatusOr<Caller> {
    ASSIGN_OR_RETURN(const ActiveToken token, sessions_.Check(tx, bearer_token));
    const Claims& claims = token.claims;
    if (claims.session_id.empty()) {
      return Error(absl::StatusCode::kPermissionDenied, "ACTION_NOT_ALLOWED",
                   "a device's token has no account");
    }
    if (permission == kFreshAccountPermission && tx.now() - claims.login_time > fresh_age_) {
      return Error(absl::StatusCode::kPermissionDenied, "FRESH_LOGIN_REQUIRED",
                   "this needs a recent login (limit fresh_login_age); log in again");
    }
    return Caller(UserLogin{claims.subject, token.username, claims.session_id, claims.methods});
  });
}

}  // namespace curvet
