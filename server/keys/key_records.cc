#include "keys/key_records.h"

#include <algorithm>
#include <cstring>

#include "base/errors.h"
#include "keys/key_checks.h"
#include "store/mark.h"

namespace curvet {
namespace {

using store::Transaction;

// Nothing records which numbers were given out after a backup, or after another restore of it. So
// this passes the next million, and goes on by a random part of a sixteenth of those that are left:
// at first 134 million. They stay below 2^31, which a client's signed integer can hold.
int64_t NumbersToSkip(int64_t latest) {
  uint64_t random = 0;
  std::memcpy(&random, RandomBytes(sizeof random).data(), sizeof random);
  const uint64_t range = std::max<int64_t>((INT32_MAX - latest) / 16, 1);
  return 1'000'000 + static_cast<int64_t>(random % range);
}

absl::StatusOr<bool> MayHaveLostVersions(Transaction& tx, const rows::Key& key) {
  if (std::max<int64_t>(key.version_epoch, 1) != tx.epoch) return true;
  ASSIGN_OR_RETURN(const rows::KeyVersion latest,
                   RequireVersion(tx, key, key.latest_version, "name"));
  return store::HasLostChangesSince(tx.sql, latest.create_time);
}

}  // namespace

absl::StatusOr<KeyInfo> Describe(Transaction& tx, const rows::Key& key, int64_t version,
                                 std::string_view field) {
  ASSIGN_OR_RETURN(const rows::KeyVersion stored, RequireVersion(tx, key, version, field));
  return KeyInfo{
      .name = key.name,
      .algorithm = key.algorithm,
      .version = static_cast<uint32_t>(stored.version),
      .public_key = stored.public_key,
      .create_time = key.create_time,
      .enabled = key.enabled && key.epoch == tx.epoch,
      .current_version = static_cast<uint32_t>(key.current_version),
      .published_version = static_cast<uint32_t>(HasPublishedVersion(key) ? key.latest_version : 0),
      .rotation_period = absl::Milliseconds(key.rotation_period_ms),
      .next_rotation_time = key.next_rotation_time,
      .destroy_time = key.destroy_time,
      .exportable = key.exportable,
      .held = key.epoch != tx.epoch,
      .serves_jwks = key.serves_jwks,
      .deletion_allowed = key.deletion_allowed,
      .certificate_chain = stored.certificate_chain};
}

absl::Status AppendVersion(Transaction& tx, rows::Key& key, const KeyPair& pair) {
  ASSIGN_OR_RETURN(const bool went_back, MayHaveLostVersions(tx, key));
  const int64_t skipped = went_back ? NumbersToSkip(key.latest_version) : 0;
  key.latest_version += skipped + 1;
  key.skipped_versions += skipped;
  key.version_epoch = tx.epoch == 1 ? 0 : tx.epoch;
  RETURN_IF_ERROR(rows::SaveKey(tx, key));
  return rows::InsertKeyVersion(
      tx, key,
      {.version = key.latest_version,
       .public_key = pair.public_key,
       .create_time = tx.now(),
       .private_key = pair.private_key,
       .mac_key = RandomSecret(key.has_mac_keys ? rows::kMacKeySize : 0)});
}

absl::Status SaveEnabled(Transaction& tx, const Caller& caller, const rows::Key& key,
                         rows::KeyVersion& version, bool enabled) {
  version.enabled = enabled;
  Audit(tx, caller, enabled ? "key.enable_version" : "key.disable_version", key.name,
        "version " + std::to_string(version.version));
  return rows::UpdateKeyVersion(tx, key, version);
}

void Audit(Transaction& tx, const Caller& caller, std::string_view action, std::string_view name,
           std::string detail) {
  tx.Audit({std::string(caller.id()), std::string(action), std::string(name), std::move(detail)});
}

}  // namespace curvet
