#include "keys/keys.h"

#include <algorithm>

#include "base/errors.h"
#include "base/turn.h"
#include "crypto/algorithms/symmetric.h"
#include "keys/key_checks.h"

namespace curvet {
namespace {

constexpr size_t kCachedTables = 256;

// A table costs a few verifications. Waiting this long for each bounds the waste when more keys are
// busy than there are tables.
constexpr uint32_t kUsesBeforeTable = 16;

absl::StatusOr<std::shared_ptr<const CachedKey>> Load(store::Transaction& tx,
                                                      std::string_view name) {
  auto key = std::make_shared<CachedKey>();
  ASSIGN_OR_RETURN(key->stored, RequireKey(tx, name, "key"));
  RETURN_IF_ERROR(CheckUsable(key->stored, tx.epoch, "key"));
  ASSIGN_OR_RETURN(key->algorithm, FindAlgorithm(key->stored.algorithm));
  ASSIGN_OR_RETURN(std::vector<rows::KeyVersion> versions,
                   rows::ReadKeyVersions(tx, key->stored, 0, key->stored.latest_version));
  for (rows::KeyVersion& version : versions) {
    key->versions.push_back(std::make_unique<CachedVersion>(*key->algorithm, std::move(version)));
  }
  return key;
}

}  // namespace

absl::StatusOr<const Signer*> CachedVersion::signer() const {
  const SignatureScheme& scheme = *algorithm_.signature_scheme();
  std::call_once(signer_once_, [&] { signer_ = scheme.NewSigner(stored_.private_key); });
  if (!signer_.ok()) return signer_.status();
  return signer_->get();
}

absl::StatusOr<std::string> CachedVersion::Mac(size_t hash_size, std::string_view message) const {
  return Hmac(algorithm_.is_mac() ? stored_.private_key : stored_.mac_key, hash_size, message);
}

size_t CachedKey::Place(uint32_t number) const {
  return std::ranges::lower_bound(versions, number, {}, &CachedVersion::number) - versions.begin();
}

absl::Status FoundKey::CheckActive() const {
  if (version->number() <= key->stored.current_version) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition, "KEY_VERSION_NOT_ACTIVE",
               "that version is only published; it is used after the next rotation", "key_version");
}

const CachedVersion* FoundKey::NextVersion() const {
  const int64_t current = key->stored.current_version;
  const uint32_t number = version->number();
  for (size_t place = number == current ? key->versions.size() : key->Place(number); place-- > 0;) {
    const CachedVersion* next = key->versions[place].get();
    if (next->number() != current && next->enabled()) return next;
  }
  return nullptr;
}

absl::Status BeforeTryingVersion(uint32_t tried, uint32_t max_versions) {
  constexpr uint32_t kBriefRounds = 3;
  if (tried < max_versions) return tried < kBriefRounds ? absl::OkStatus() : BeforeLongWork();
  return Error(absl::StatusCode::kFailedPrecondition, "TOO_MANY_VERSIONS",
               "the signature is not by the key's newest " + std::to_string(max_versions) +
                   " versions (limits.verify_versions), and it has older ones; give key_version",
               "key_version");
}

Keys::Keys(store::Store& store, SigningLog& log, const Limits& limits, const KeySettings& settings)
    : store_(store),
      log_(log),
      max_name_bytes_(limits.name_bytes),
      keys_(settings.cached_keys),
      tables_(kCachedTables) {
  store.OnChange(rows::kKeyTopic,
                 [this](const store::Store::Notice& notice) { keys_.Forget(notice.subject); });
}

absl::Status Keys::Log(const Caller& caller, std::span<const Usage> usages, const char* hash_name) {
  if (usages.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const absl::Time now, store_.CachedNow());
  RETURN_IF_ERROR(BeforeSideEffects());
  LogLines lines(log_.keys(), usages.size());
  const CachedVersion* version = nullptr;
  for (const auto& [found, value, message] : usages) {
    if (std::exchange(version, found.version) != found.version) {
      lines.Share(
          {now, caller.id(), caller.address, found.key->stored.name, version->number(), hash_name});
    }
    lines.Add(value, message);
  }
  return log_.Append(lines);
}

absl::StatusOr<FoundKey> Keys::Find(const Caller& caller, KeyRef ref) {
  const std::string_view name = ref.name;
  if (name.empty()) return InvalidField("key", "is required");
  RETURN_IF_ERROR(CheckLimit("key", name.size(), "name_bytes", max_name_bytes_));
  RETURN_IF_ERROR(caller.CheckKeyAccess(name));
  const auto load = [&] {
    return store_.ReadValue([&](store::Transaction& tx) { return Load(tx, name); });
  };
  FoundKey found;
  ASSIGN_OR_RETURN(found.key, keys_.Get(name, load));
  const CachedKey& key = *found.key;
  const uint32_t number = ref.version == 0 ? key.stored.current_version : ref.version;
  const size_t place = key.Place(number);
  if (place == key.versions.size() || key.versions[place]->number() != number) {
    return VersionNotFound(key.stored, number, "key_version");
  }
  found.version = key.versions[place].get();
  if (!found.version->enabled()) {
    return Error(absl::StatusCode::kFailedPrecondition, "KEY_DISABLED",
                 "that version of the key is disabled", "key_version");
  }
  return found;
}

absl::StatusOr<FoundKey> Keys::UseForMac(const Caller& caller, KeyRef ref) {
  ASSIGN_OR_RETURN(FoundKey found, Find(caller, ref));
  if (found.key->algorithm->is_mac() || found.key->stored.has_mac_keys) return found;
  return WrongPurpose(
      *found.key->algorithm,
      "HMAC, unless the key was made through Vault's API or moved in; use an hmac-sha256 key");
}

std::shared_ptr<const Verifier> Keys::VerifierFor(const FoundKey& found) {
  const SignatureScheme& scheme = *found.key->algorithm->signature_scheme();
  const CachedVersion& version = *found.version;
  const auto build = [&]() -> std::shared_ptr<const Verifier> {
    if (++version.uses_without_table_ % kUsesBeforeTable != 0) return nullptr;
    return scheme.NewTableVerifier(version.public_key());
  };
  auto table = tables_.Get(found.key->stored.id + std::to_string(version.number()), build);
  if (table.ok() && *table != nullptr) return *std::move(table);
  std::call_once(version.verifier_once_,
                 [&] { version.verifier_ = scheme.NewVerifier(version.public_key()); });
  return version.verifier_;
}

}  // namespace curvet
