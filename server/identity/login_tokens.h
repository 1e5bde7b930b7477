#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "identity/settings.h"
#include "rpc/caller.h"
#include "store/cache.h"
#include "store/store.h"

namespace curvet {

// A token from further in the future than this was issued while the clock was wrong.
inline constexpr absl::Duration kClockTolerance = absl::Minutes(5);

struct Claims {
  std::string subject;
  std::vector<std::string> methods;  // `amr` (RFC 8176)
  std::string session_id;            // of a user
  std::string device_id;             // of a device
  absl::Time login_time;             // of a user
  absl::Time issue_time;
  absl::Time expire_time;
};

// Of the service keys that sign login tokens.
inline constexpr std::string_view kJwtKeyPurpose = "jwt";

class TokenKey;

// The JWTs that logins end in, and their keys. Any thread may use it.
//
// One key signs. Its successor is published beforehand, so that a rotation surprises no verifier
// that caches the JWKS, and a retired key is published until its last token has expired.
class LoginTokens {
 public:
  LoginTokens(store::Store& store, const IdentitySettings& settings);

  // Makes the keys that are missing. A signing key of another algorithm than the setting retires.
  absl::Status CreateKeys();
  // Returns the ID of the key that now signs. `revoke` drops all earlier keys, the successor too.
  absl::StatusOr<std::string> RotateKey(const Caller& caller, bool revoke);

  // What Sign reads, for Connection::ReadAhead.
  static void ReadAhead(store::Transaction& tx);
  absl::StatusOr<std::string> Sign(store::Transaction& tx, const Claims& claims) const;
  // Nothing unless a published key signed `token`. It may have expired.
  absl::StatusOr<std::optional<Claims>> Verify(store::Transaction& tx,
                                               std::string_view token) const;

  // The JSON Web Key Set, with the key that signs first.
  absl::StatusOr<std::string> Jwks() const;

 private:
  struct PublishedKey {
    std::string jwk;
    absl::Time expire_time;
  };

  using Key = std::shared_ptr<const TokenKey>;

  absl::StatusOr<Key> SigningKey(store::Transaction& tx) const;
  absl::StatusOr<Key> Expand(std::string_view algorithm, std::string_view private_key) const;

  store::Store& store_;
  const std::string algorithm_;  // of new keys
  const std::string issuer_;
  const std::string audience_;
  const std::string device_audience_;
  const absl::Duration lifetime_;
  mutable store::Cache<std::vector<PublishedKey>> published_{1};
  mutable store::Cache<TokenKey> expanded_{8};  // by the hash of the key, and so never stale
};

}  // namespace curvet
