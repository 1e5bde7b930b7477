// The part of KeyManager that changes what is kept with a key.
#include "base/errors.h"
#include "keys/key_checks.h"
#include "keys/key_manager.h"
#include "keys/key_records.h"
#include "keys/signing/purposes.h"

namespace curvet {
namespace {

// A version that someone has disabled by itself stays so.
absl::Status SetOldestVersion(store::Transaction& tx, const Caller& caller, const rows::Key& key,
                              uint32_t oldest) {
  if (oldest > key.current_version) {
    return Error(absl::StatusCode::kFailedPrecondition, "KEY_VERSION_IN_USE",
                 "that would disable the current version", "version");
  }
  ASSIGN_OR_RETURN(auto versions, rows::ReadKeyVersions(tx, key, 0, key.latest_version));
  for (rows::KeyVersion& version : versions) {
    const bool enabled = version.version >= oldest && (version.enabled || version.retired);
    if (enabled == version.enabled) continue;
    version.retired = !enabled;
    RETURN_IF_ERROR(caller.CheckPermission(enabled ? "keys.enable" : "keys.disable"));
    RETURN_IF_ERROR(SaveEnabled(tx, caller, key, version, enabled));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<KeyInfo> KeyManager::Configure(const Caller& caller, std::string_view name,
                                              const KeyChanges& changes) {
  RETURN_IF_ERROR(CheckName(caller, name));
  const auto change = [&](store::Transaction& tx) -> absl::StatusOr<KeyInfo> {
    ASSIGN_OR_RETURN(rows::Key key, RequireKey(tx, name, "name"));
    ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(key.algorithm));
    if (changes.serves_jwks == true && SigningJwts::Of(*algorithm) == nullptr) {
      return WrongPurpose(*algorithm, SigningJwts::kName);
    }
    const auto set = [&](bool& flag, std::optional<bool> value, const std::string& what) {
      if (value.value_or(flag) == flag) return absl::OkStatus();
      flag = !flag;
      Audit(tx, caller, "key.configure", name, what + (flag ? " on" : " off"));
      return rows::SaveKey(tx, key);
    };
    RETURN_IF_ERROR(set(key.serves_jwks, changes.serves_jwks, "jwks"));
    RETURN_IF_ERROR(set(key.deletion_allowed, changes.deletion_allowed, "deletion_allowed"));
    if (changes.oldest_version) {
      RETURN_IF_ERROR(SetOldestVersion(tx, caller, key, *changes.oldest_version));
    }
    return Describe(tx, key, key.current_version);
  };
  return store_.WriteValue(store::Scope::Everything(), change);
}

absl::StatusOr<KeyInfo> KeyManager::SetCertificateChain(const Caller& caller, std::string_view name,
                                                        uint32_t version,
                                                        std::optional<std::string_view> file) {
  ASSIGN_OR_RETURN(const KeyInfo before, Get(caller, name, version));
  std::string chain;
  if (file) {
    RETURN_IF_ERROR(CheckLimit("certificate_chain", file->size(), "imported_key_bytes",
                               settings_.imported_key_bytes));
    ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(before.algorithm));
    ASSIGN_OR_RETURN(chain, ReadChainFor(*algorithm, before.public_key, *file));
  }
  const auto change = [&](store::Transaction& tx) -> absl::StatusOr<KeyInfo> {
    ASSIGN_OR_RETURN(const rows::Key key, RequireKey(tx, name, "name"));
    ASSIGN_OR_RETURN(rows::KeyVersion stored, RequireVersion(tx, key, before.version, "version"));
    if (stored.public_key != before.public_key) return KeyReplaced();
    if (stored.certificate_chain != chain) {
      stored.certificate_chain = chain;
      RETURN_IF_ERROR(rows::UpdateKeyVersion(tx, key, stored));
      Audit(tx, caller, file ? "key.set_certificate" : "key.remove_certificate", name,
            "version " + std::to_string(stored.version));
    }
    return Describe(tx, key, stored.version);
  };
  return store_.WriteValue(store::Scope::Everything(), change);
}

}  // namespace curvet
