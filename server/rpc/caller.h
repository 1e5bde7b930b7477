#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/ip_address.h"

namespace curvet {

// The permission of the methods that anyone may call: the steps of a login or a sign-up.
inline constexpr std::string_view kAnonymousPermission = "anonymous";

// The permission that every API token has. Its handlers check what else the request needs.
inline constexpr std::string_view kAnyTokenPermission = "token";

// The permissions of the methods that act on the caller's own account. A user's login token has the
// first and no other. Only an account token has the second, which is for every method that changes
// how the account logs in.
inline constexpr std::string_view kAccountPermission = "account";
inline constexpr std::string_view kFreshAccountPermission = "account.fresh";

inline bool IsAccountPermission(std::string_view permission) {
  return permission == kAccountPermission || permission == kFreshAccountPermission;
}

// The session of a login token.
struct UserLogin {
  std::string user_id;
  std::string username;
  std::string session_id;
  std::vector<std::string> methods;  // `amr`
};

// What an API token allows. An empty list allows nothing.
struct Grant {
  std::string token_id;
  std::vector<std::string> actions;       // "keys.sign", "keys.*" or "*"
  std::vector<std::string> key_prefixes;  // "" matches every key
  std::string secret_hash = {};           // tells the token "admin" from the one that it replaced
};

// Who made a call. Cheap to copy. The default is anonymous, and is allowed nothing.
class Caller {
 public:
  Caller() = default;
  explicit Caller(std::shared_ptr<const Grant> grant) : grant_(std::move(grant)) {}
  explicit Caller(UserLogin login) : login_(std::make_shared<UserLogin>(std::move(login))) {}

  // The name under which the audit log records this caller. Never secret.
  std::string_view id() const {
    if (login_) return login_->user_id;
    return grant_ ? std::string_view(grant_->token_id) : "anonymous";
  }

  bool has_api_token() const { return grant_ != nullptr; }

  std::string_view secret_hash() const {
    return grant_ ? std::string_view(grant_->secret_hash) : "";
  }

  // Empty unless the method has an account permission.
  const UserLogin& login() const {
    static const UserLogin none;
    return login_ ? *login_ : none;
  }

  // Where the call came from; behind trusted proxies, the client that they name.
  IpAddress address{};

  // Both fail with PERMISSION_DENIED.
  absl::Status CheckPermission(std::string_view permission) const;
  absl::Status CheckKeyAccess(std::string_view key_name) const;

  // `action` may be a family, such as "keys.*".
  bool HasAction(std::string_view action) const;
  // Also true of a prefix, if of every name that starts with it.
  bool CanAccessKey(std::string_view key_name) const;
  std::vector<std::string> key_prefixes() const {
    return grant_ ? grant_->key_prefixes : std::vector<std::string>();
  }

 private:
  std::shared_ptr<const Grant> grant_;
  std::shared_ptr<const UserLogin> login_;
};

// One kind of bearer token, such as an API token or a user's. Each permission is served by exactly
// one kind, so no kind can pass for another. Any thread may use it.
class CredentialKind {
 public:
  virtual ~CredentialKind() = default;

  virtual bool Serves(std::string_view permission) const = 0;

  // Returns the holder of `credential`, if it has `permission`. It may read the database, but not
  // for an empty credential, which means that none was sent.
  //
  // Fails with UNAUTHENTICATED (such as TOKEN_MISSING or TOKEN_INVALID) or PERMISSION_DENIED. A
  // failure that is marked by RefusedToToken goes to the audit log.
  virtual absl::StatusOr<Caller> Identify(std::string_view credential,
                                          std::string_view permission) = 0;

  // Whether `credential` is known to be live, without any I/O. It decides only how a call waits:
  // a token that another replica has just made is not known yet, and may still be identified.
  virtual bool Recognizes(std::string_view /*credential*/) { return false; }

  // For the record of a call that is refused before Identify: the ID of a token that is known
  // without any I/O, be it live or not.
  virtual std::string IdOf(std::string_view /*credential*/) { return ""; }
};

}  // namespace curvet
