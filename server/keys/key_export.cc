// The part of KeyManager that lets keys out.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "crypto/algorithms/key_files.h"
#include "crypto/algorithms/taproot.h"
#include "keys/key_checks.h"
#include "keys/key_manager.h"
#include "keys/key_records.h"

namespace curvet {
namespace {

constexpr size_t kShortestPassphrase = 12;
constexpr size_t kLongestPassphrase = 1023;  // the most that the openssl program reads

absl::StatusOr<std::vector<rows::KeyVersion>> VersionsToExport(store::Transaction& tx,
                                                               const rows::Key& key,
                                                               std::optional<uint32_t> number) {
  if (!number) {
    ASSIGN_OR_RETURN(auto all, rows::ReadKeyVersions(tx, key, 0, key.latest_version));
    std::erase_if(all, [&](const rows::KeyVersion& version) {
      return !version.enabled || version.version > key.current_version;
    });
    return all;
  }
  ASSIGN_OR_RETURN(rows::KeyVersion stored, RequireVersion(tx, key, *number, "version"));
  if (!stored.enabled) {
    return Error(absl::StatusCode::kFailedPrecondition, "KEY_DISABLED",
                 "that version of the key is disabled", "version");
  }
  return std::vector{std::move(stored)};
}

}  // namespace

absl::StatusOr<KeyFile> KeyManager::ExportPublic(const Caller& caller, std::string_view name,
                                                 uint32_t version, PublicKeyFormat format,
                                                 std::optional<std::string_view> merkle_root) {
  ASSIGN_OR_RETURN(KeyInfo key, Get(caller, name, version));
  ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(key.algorithm));
  if (merkle_root) {
    RETURN_IF_ERROR(CheckMerkleRoot(*algorithm, *merkle_root));
    ASSIGN_OR_RETURN(key.public_key, TaprootOutputKey(key.public_key, *merkle_root));
  }
  const std::string id = key.name + ":" + std::to_string(key.version);  // as in SignJwt's header
  ASSIGN_OR_RETURN(std::string file, WritePublicKey(*algorithm, key.public_key, format, id));
  return KeyFile{std::move(file), key.version};
}

absl::StatusOr<KeyFile> KeyManager::ExportPrivate(const Caller& caller, std::string_view name,
                                                  uint32_t version, std::string_view passphrase) {
  RETURN_IF_ERROR(CheckName(caller, name));
  if (passphrase.size() < kShortestPassphrase || passphrase.size() > kLongestPassphrase ||
      std::ranges::any_of(passphrase, absl::ascii_iscntrl)) {
    return InvalidField("passphrase", "must have 12 to 1,023 bytes, and no control character");
  }
  ASSIGN_OR_RETURN(const KeySecrets key, ExportSecrets(caller, name, version,
                                                       [](auto&&...) { return absl::OkStatus(); }));
  const rows::KeyVersion& stored = key.versions.front();
  ASSIGN_OR_RETURN(
      std::string file,
      WriteEncryptedKey(*key.algorithm, {stored.private_key, stored.public_key}, passphrase));
  return KeyFile{std::move(file), static_cast<uint32_t>(stored.version)};
}

absl::StatusOr<KeySecrets> KeyManager::ExportSecrets(
    const Caller& caller, std::string_view name, std::optional<uint32_t> version,
    absl::FunctionRef<absl::Status(const rows::Key&, const Algorithm&)> allows) {
  RETURN_IF_ERROR(CheckName(caller, name));
  const auto read = [&](store::Transaction& tx) -> absl::StatusOr<KeySecrets> {
    ASSIGN_OR_RETURN(const rows::Key key, RequireKey(tx, name, "name"));
    if (!key.exportable) {
      return Error(absl::StatusCode::kFailedPrecondition, "KEY_NOT_EXPORTABLE",
                   "the key was not created exportable, and cannot become so", "name");
    }
    RETURN_IF_ERROR(CheckUsable(key, tx.epoch, "name"));
    ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(key.algorithm));
    RETURN_IF_ERROR(allows(key, *algorithm));
    ASSIGN_OR_RETURN(auto versions, VersionsToExport(tx, key, version));
    const std::string last = std::to_string(versions.back().version);
    Audit(tx, caller, "key.export", name, (version ? "version " : "versions up to ") + last);
    return KeySecrets{algorithm, std::move(versions)};
  };
  return store_.WriteValue(store::Scope::Everything(), read);
}

}  // namespace curvet
