#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "base/config.h"
#include "store/store.h"

namespace curvet {

struct Session {
  std::string token;
  absl::Time expire_time;
};

// Issues the EdDSA JWT that every login ends in. Any thread may use it.
class Sessions {
 public:
  static absl::StatusOr<std::unique_ptr<Sessions>> Open(store::Store& store, const Config& config);

  // `methods` is the `amr` claim (RFC 8176), and `now` the database's clock. A `device_id` becomes
  // the claim of that name.
  Session Issue(std::string_view subject, std::initializer_list<std::string_view> methods,
                absl::Time now, std::string_view device_id = {}) const;

  // The JSON Web Key Set of every key whose tokens may still be valid.
  const std::string& jwks() const { return jwks_; }

 private:
  Sessions() = default;

  Secret signing_key_;
  std::string encoded_header_;
  std::string fixed_claims_;
  absl::Duration lifetime_;
  std::string jwks_;
};

// A `sub` for a new user or device: a random UUID.
std::string NewSubject();

}  // namespace curvet
