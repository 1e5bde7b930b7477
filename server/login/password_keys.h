#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "store/service_keys.h"
#include "store/users.h"

namespace curvet {

// The server's secrets for password login.
class PasswordKeys {
 public:
  static absl::StatusOr<PasswordKeys> Load(store::Store& store);

  // The OPAQUE setup that new credentials get.
  int64_t current_version() const { return setups_.rbegin()->first; }
  absl::StatusOr<std::string_view> Setup(int64_t version) const;

  // For hashing usernames.
  const Secret& name_key() const { return name_key_; }

  // What to answer with for a name that has no credential. No password opens it. A client sees the
  // same from every replica and after every restart, and costs that `profiles` makes likely.
  store::PasswordCredential Decoy(std::string_view username,
                                  std::span<const store::KsfProfile> profiles,
                                  const KsfConfig& fallback) const;

 private:
  store::ServiceKeys setups_;
  Secret name_key_;
  Secret fake_record_;
};

}  // namespace curvet
