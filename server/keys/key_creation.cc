// The part of KeyManager that makes and imports keys.
#include <algorithm>

#include "base/errors.h"
#include "base/turn.h"
#include "keys/key_checks.h"
#include "keys/key_manager.h"
#include "keys/key_records.h"

namespace curvet {
namespace {

constexpr size_t kKeyIdSize = 16;
constexpr uint32_t kVersionsEnd = 1 << 30;  // so that rotations and restores have numbers left

rows::KeyVersion VersionOf(KeyPair pair, uint32_t number, bool imported) {
  return {.version = number,
          .imported = imported,
          .public_key = std::move(pair.public_key),
          .create_time = {},
          .private_key = std::move(pair.private_key)};
}

// What must be the same in a retry. A symmetric key has only its secret to be known by.
Secret ImportedContent(const std::vector<rows::KeyVersion>& versions) {
  Secret content;
  for (const rows::KeyVersion& version : versions) {
    if (!version.imported) continue;
    content.append(version.public_key.empty() ? Blake2b(version.private_key) : version.public_key);
    if (version.version == 1 && version.mac_key.empty() && version.certificate_chain.empty())
      continue;
    content.append(store::Encode({version.version, version.mac_key, version.certificate_chain}));
  }
  return content;
}

}  // namespace

absl::StatusOr<KeyInfo> KeyManager::Create(const Caller& caller, std::string_view name,
                                           std::string_view algorithm_name,
                                           std::string_view request_id, bool exportable,
                                           bool with_mac_keys) {
  RETURN_IF_ERROR(CheckName(caller, name));
  ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(algorithm_name));
  ASSIGN_OR_RETURN(KeyPair pair, algorithm->Generate());
  rows::KeyVersion first = VersionOf(std::move(pair), 1, /*imported=*/false);
  if (with_mac_keys && !algorithm->is_mac()) first.mac_key = RandomSecret(rows::kMacKeySize);
  return Insert(caller, name, *algorithm, {std::move(first)}, exportable, request_id);
}

absl::StatusOr<KeyInfo> KeyManager::Import(const Caller& caller, std::string_view name,
                                           std::string_view algorithm_name,
                                           std::string_view private_key,
                                           std::string_view request_id, std::string_view passphrase,
                                           bool exportable) {
  RETURN_IF_ERROR(CheckName(caller, name));
  RETURN_IF_ERROR(CheckLimit("private_key", private_key.size(), "imported_key_bytes",
                             settings_.imported_key_bytes));
  ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(algorithm_name));
  ASSIGN_OR_RETURN(KeyPair pair, ReadKeyPair(*algorithm, private_key, passphrase, settings_));
  return Insert(caller, name, *algorithm, {VersionOf(std::move(pair), 1, /*imported=*/true)},
                exportable, request_id);
}

absl::StatusOr<rows::KeyVersion> KeyManager::ReadForeign(const Algorithm& algorithm,
                                                         const ForeignVersion& given) const {
  for (const auto& [field, file] : {std::pair("private_key", given.private_key),
                                    std::pair("certificate_chain", given.certificate_chain)}) {
    RETURN_IF_ERROR(
        CheckLimit(field, file.size(), "imported_key_bytes", settings_.imported_key_bytes));
  }
  if (algorithm.is_mac() && !given.private_key.empty()) {
    return InvalidField("private_key", "must be empty for this algorithm; give mac_key");
  }
  ASSIGN_OR_RETURN(KeyPair pair, algorithm.is_mac()
                                     ? algorithm.ImportRaw(given.mac_key)
                                     : ReadKeyPair(algorithm, given.private_key, "", settings_));
  rows::KeyVersion version = VersionOf(std::move(pair), given.version, /*imported=*/true);
  if (!algorithm.is_mac() && !given.mac_key.empty()) {
    RETURN_IF_ERROR(CheckSize("mac_key", given.mac_key, rows::kMacKeySize));
    version.mac_key = given.mac_key;
  }
  if (!given.certificate_chain.empty()) {
    ASSIGN_OR_RETURN(version.certificate_chain,
                     ReadChainFor(algorithm, version.public_key, given.certificate_chain));
  }
  return version;
}

absl::StatusOr<KeyInfo> KeyManager::ImportVersions(const Caller& caller, std::string_view name,
                                                   std::string_view algorithm_name,
                                                   std::span<const ForeignVersion> given,
                                                   std::string_view request_id, bool exportable) {
  RETURN_IF_ERROR(CheckName(caller, name));
  ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(algorithm_name));
  if (given.empty()) return InvalidField("versions", "is required");
  std::vector<rows::KeyVersion> versions;
  for (const ForeignVersion& each : given) {
    RETURN_IF_ERROR(BeforeLongWork());
    if (each.version <= (versions.empty() ? 0 : versions.back().version) ||
        each.version >= kVersionsEnd) {
      return InvalidField("versions", "must have rising numbers, from 1 to below 2^30");
    }
    absl::StatusOr<rows::KeyVersion> version = ReadForeign(*algorithm, each);
    if (const absl::Status& fault = version.status(); absl::IsInvalidArgument(fault)) {
      return Error(fault.code(), ReasonOf(fault),
                   "version " + std::to_string(each.version) + ": " + std::string(fault.message()),
                   FieldOf(fault));
    }
    ASSIGN_OR_RETURN(versions.emplace_back(), std::move(version));
  }
  return Insert(caller, name, *algorithm, versions, exportable, request_id);
}

absl::StatusOr<KeyInfo> KeyManager::Insert(const Caller& caller, std::string_view name,
                                           const Algorithm& algorithm,
                                           const std::vector<rows::KeyVersion>& versions,
                                           bool exportable, std::string_view request_id) {
  const std::string_view action = versions.front().imported ? "key.import" : "key.create";
  const int64_t last = versions.back().version;
  const auto has_mac_key = [](const rows::KeyVersion& version) { return !version.mac_key.empty(); };
  const auto insert = [&](store::Transaction& tx) -> absl::StatusOr<int64_t> {
    ASSIGN_OR_RETURN(const auto existing, rows::FindKey(tx, name));
    if (existing) {
      return Error(absl::StatusCode::kAlreadyExists, "KEY_EXISTS",
                   existing->destroy_time == store::kNever
                       ? "a key already has that name"
                       : "a deleted key has that name until it is destroyed",
                   "name");
    }
    Audit(tx, caller, action, name,
          std::string(algorithm.name()) + (exportable ? ", exportable" : ""));
    const rows::Key key = {.name = std::string(name),
                           .id = RandomBytes(kKeyIdSize),
                           .algorithm = std::string(algorithm.name()),
                           .exportable = exportable,
                           .current_version = last,
                           .latest_version = last,
                           .epoch = tx.epoch,
                           .create_time = tx.now(),
                           .skipped_versions = last - std::ssize(versions),
                           .version_epoch = tx.epoch == 1 ? 0 : tx.epoch,
                           .has_mac_keys = std::ranges::any_of(versions, has_mac_key)};
    RETURN_IF_ERROR(rows::SaveKey(tx, key));
    for (rows::KeyVersion version : versions) {
      version.create_time = tx.now();
      if (key.has_mac_keys && !has_mac_key(version))
        version.mac_key = RandomSecret(rows::kMacKeySize);
      RETURN_IF_ERROR(rows::InsertKeyVersion(tx, key, version));
    }
    return last;
  };
  return AddVersionOnce(
      caller, name, request_id,
      store::Encode({action, name, algorithm.name(), ImportedContent(versions), exportable}),
      insert);
}

}  // namespace curvet
