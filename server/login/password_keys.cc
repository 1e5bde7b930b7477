#include "login/password_keys.h"

#include "base/errors.h"
#include "curvet/opaque.h"

namespace curvet {
namespace {

constexpr size_t kNameKeySize = 32;

Secret NewSetup() {
  Secret setup(CURVET_OPAQUE_SETUP_SIZE, '\0');
  curvet_opaque_server_setup(Out(setup), In(RandomSecret(CURVET_OPAQUE_SETUP_RANDOM_SIZE)));
  return setup;
}

// Each name has a fixed place among the users. As they move to another profile, unknown names move
// with them, in the same proportion.
KsfConfig PickProfile(std::string_view name_hash, std::span<const store::KsfProfile> profiles,
                      const KsfConfig& fallback) {
  uint64_t total = 0;
  for (const store::KsfProfile& profile : profiles) total += profile.credentials;
  uint64_t fraction = 0;  // of 2^24
  for (const uint8_t byte : name_hash.substr(0, 3)) fraction = fraction << 8 | byte;
  int64_t place = (total * fraction) >> 24;
  for (const store::KsfProfile& profile : profiles) {
    place -= profile.credentials;
    if (place < 0) return profile.ksf;
  }
  return fallback;
}

}  // namespace

absl::StatusOr<PasswordKeys> PasswordKeys::Load(store::Store& store) {
  PasswordKeys keys;
  ASSIGN_OR_RETURN(keys.setups_, store::LoadServiceKeys(store, "opaque", NewSetup));
  ASSIGN_OR_RETURN(
      const store::ServiceKeys name_keys,
      store::LoadServiceKeys(store, "username", [] { return RandomSecret(kNameKeySize); }));
  keys.name_key_ = name_keys.rbegin()->second;
  // KE2 hides the record behind a fresh mask, so each process may make its own.
  keys.fake_record_.resize(CURVET_OPAQUE_RECORD_SIZE);
  curvet_opaque_fake_record(Out(keys.fake_record_),
                            In(RandomSecret(CURVET_OPAQUE_FAKE_RECORD_RANDOM_SIZE)));
  return keys;
}

absl::StatusOr<std::string_view> PasswordKeys::Setup(int64_t version) const {
  const auto found = setups_.find(version);
  if (found == setups_.end()) return store::CorruptRow("service_keys");
  return found->second;
}

store::PasswordCredential PasswordKeys::Decoy(std::string_view username,
                                              std::span<const store::KsfProfile> profiles,
                                              const KsfConfig& fallback) const {
  const auto hash = [&](std::string_view use) {
    return Blake2b(store::Encode({use, username}), name_key_);
  };
  return {.version = 0,
          .credential_id = hash("decoy credential"),
          .opaque_key_version = current_version(),
          .ksf = PickProfile(hash("decoy ksf"), profiles, fallback),
          .record = fake_record_};
}

}  // namespace curvet
