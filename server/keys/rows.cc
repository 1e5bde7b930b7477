#include "keys/rows.h"

#include <algorithm>

#include "base/errors.h"

namespace curvet::rows {
namespace {

Secret TaggedFields(const Key& key) {
  const bool has_later_fields = key.skipped_versions != 0 || key.version_epoch != 0;
  const bool has_flags = key.has_mac_keys || key.serves_jwks || key.deletion_allowed;
  return Encode({"keys", key.name, key.id, key.algorithm, key.enabled, key.exportable,
                 key.current_version, key.latest_version, key.rotation_period_ms,
                 key.next_rotation_time, key.destroy_time, key.epoch, key.create_time}) +
         (has_later_fields ? Encode({key.skipped_versions, key.version_epoch}) : Secret()) +
         (has_flags ? Encode({key.has_mac_keys, key.serves_jwks, key.deletion_allowed}) : Secret());
}

Secret TaggedFields(const Key& key, const KeyVersion& version) {
  return Encode({"key_versions", key.id, version.version, key.algorithm, version.enabled,
                 version.imported, version.public_key, version.create_time}) +
         (version.certificate_chain.empty() && !version.retired
              ? Secret()
              : Encode({version.certificate_chain, version.retired}));
}

Key ParseKey(const Row& row) {
  return {.name = row.String(0),
          .id = row.String(1),
          .algorithm = row.String(2),
          .enabled = row.Flag(3),
          .exportable = row.Flag(4),
          .current_version = row.Int(5),
          .latest_version = row.Int(6),
          .rotation_period_ms = row.Int(7),
          .next_rotation_time = row.Time(8),
          .destroy_time = row.Time(9),
          .epoch = row.Int(10),
          .create_time = row.Time(11),
          .skipped_versions = row.Int(13),
          .version_epoch = row.Int(14),
          .has_mac_keys = row.Flag(15),
          .serves_jwks = row.Flag(16),
          .deletion_allowed = row.Flag(17)};
}

// Up to `limit` keys from the name `first` on, as far as `wanted` accepts their names.
absl::StatusOr<std::vector<Key>> ReadKeys(Transaction& tx, std::string_view first, int64_t limit,
                                          absl::FunctionRef<bool(std::string_view)> wanted) {
  ASSIGN_OR_RETURN(
      auto rows,
      tx.sql.All("SELECT name, id, algorithm, enabled, exportable, current_version, "
                 "latest_version, rotation_period, next_rotation_time, destroy_time, epoch, "
                 "create_time, tag, skipped_versions, version_epoch, has_mac_keys, serves_jwks, "
                 "deletion_allowed FROM keys WHERE name >= $1 ORDER BY name LIMIT $2",
                 {first, limit},
                 [](const Row& row) { return std::pair(ParseKey(row), row.String(12)); }));
  std::vector<Key> keys;
  for (auto& [key, tag] : rows) {
    if (!wanted(key.name)) break;
    RETURN_IF_ERROR(tx.keyring.CheckTag(tag, TaggedFields(key)));
    keys.push_back(std::move(key));
  }
  return keys;
}

}  // namespace

absl::Status SaveKey(Transaction& tx, const Key& key) {
  tx.Touch(kKeyTopic, key.name);
  return tx.sql.Execute(
      "INSERT INTO keys (name, id, algorithm, enabled, exportable, current_version, "
      "latest_version, rotation_period, next_rotation_time, destroy_time, epoch, create_time, tag, "
      "skipped_versions, version_epoch, has_mac_keys, serves_jwks, deletion_allowed) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18) "
      "ON CONFLICT (name) DO UPDATE SET enabled = $4, current_version = $6, latest_version = $7, "
      "rotation_period = $8, next_rotation_time = $9, destroy_time = $10, epoch = $11, tag = $13, "
      "skipped_versions = $14, version_epoch = $15, serves_jwks = $17, deletion_allowed = $18",
      {key.name, Blob{key.id}, key.algorithm, key.enabled, key.exportable, key.current_version,
       key.latest_version, key.rotation_period_ms, key.next_rotation_time, key.destroy_time,
       key.epoch, key.create_time, Blob{tx.keyring.Tag(TaggedFields(key))}, key.skipped_versions,
       key.version_epoch, key.has_mac_keys, key.serves_jwks, key.deletion_allowed});
}

absl::StatusOr<std::optional<Key>> FindKey(Transaction& tx, std::string_view name) {
  ASSIGN_OR_RETURN(std::vector<Key> keys,
                   ReadKeys(tx, name, 1, [&](std::string_view found) { return found == name; }));
  if (keys.empty()) return std::nullopt;
  return std::move(keys.front());
}

absl::StatusOr<std::vector<Key>> ListKeys(Transaction& tx, std::string_view prefix,
                                          std::string_view after, int64_t limit) {
  // No name holds a control character, so none lies between these two.
  const std::string successor = std::string(after) + '\x01';
  return ReadKeys(tx, std::max<std::string_view>(prefix, successor), limit,
                  [&](std::string_view name) { return name.starts_with(prefix); });
}

absl::StatusOr<std::vector<std::string>> ListDueKeys(Transaction& tx, std::string_view after,
                                                     int64_t limit) {
  if (tx.clock_in_doubt) return std::vector<std::string>();
  // `|| ''` keeps the planner from walking all keys by name, in place of the two small indexes.
  return tx.sql.All(
      "SELECT name FROM (SELECT name, epoch FROM keys WHERE destroy_time <= $1 UNION "
      "SELECT name, epoch FROM keys WHERE next_rotation_time <= $1 AND enabled = 1 AND "
      "destroy_time IS NULL) AS due WHERE epoch = $2 AND name || '' > $3 ORDER BY name || '' LIMIT "
      "$4",
      {tx.now(), tx.epoch, after, limit}, [](const Row& row) { return row.String(0); });
}

absl::Status DestroyKey(Transaction& tx, const Key& key) {
  tx.Touch(kKeyTopic, key.name);
  tx.Scrub();
  return tx.sql.Execute("DELETE FROM keys WHERE id = $1", {Blob{key.id}});
}

absl::Status UpdateKeyVersion(Transaction& tx, const Key& key, const KeyVersion& version) {
  tx.Touch(kKeyTopic, key.name);
  return tx.sql.Execute(
      "UPDATE key_versions SET enabled = $3, tag = $4, certificate_chain = $5, retired = $6 "
      "WHERE key_id = $1 AND version = $2",
      {Blob{key.id}, version.version, version.enabled,
       Blob{tx.keyring.Tag(TaggedFields(key, version))}, version.certificate_chain,
       version.retired});
}

absl::Status InsertKeyVersion(Transaction& tx, const Key& key, const KeyVersion& version) {
  tx.Touch(kKeyTopic, key.name);
  const std::string sealed =
      tx.keyring.Seal(version.private_key + version.mac_key,
                      {"key_versions", key.id, version.version, key.algorithm});
  return tx.sql.Execute(
      "INSERT INTO key_versions (key_id, version, enabled, imported, public_key, create_time, "
      "sealed, tag, certificate_chain) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
      {Blob{key.id}, version.version, version.enabled, version.imported, Blob{version.public_key},
       version.create_time, Blob{sealed}, Blob{tx.keyring.Tag(TaggedFields(key, version))},
       version.certificate_chain});
}

absl::StatusOr<std::vector<KeyVersion>> ReadKeyVersions(Transaction& tx, const Key& key,
                                                        int64_t after, int64_t limit) {
  struct Stored {
    KeyVersion version;
    std::string sealed;
    std::string tag;
  };
  ASSIGN_OR_RETURN(
      std::vector<Stored> rows,
      tx.sql.All("SELECT version, enabled, imported, public_key, create_time, sealed, tag, "
                 "certificate_chain, retired FROM key_versions WHERE key_id = $1 AND version > $2 "
                 "ORDER BY version LIMIT $3",
                 {Blob{key.id}, after, limit}, [](const Row& row) {
                   return Stored{{row.Int(0),
                                  row.Flag(1),
                                  row.Flag(2),
                                  row.String(3),
                                  row.Time(4),
                                  {},
                                  {},
                                  row.String(7),
                                  row.Flag(8)},
                                 row.String(5),
                                 row.String(6)};
                 }));
  const int64_t numbers =
      (std::ssize(rows) < limit ? key.latest_version : rows.back().version.version) - after;
  if (numbers - key.skipped_versions > std::ssize(rows)) return CorruptRow("key_versions");
  std::vector<KeyVersion> versions;
  for (auto& [version, sealed, tag] : rows) {
    RETURN_IF_ERROR(tx.keyring.CheckTag(tag, TaggedFields(key, version)));
    ASSIGN_OR_RETURN(
        version.private_key,
        tx.keyring.Unseal(sealed, {"key_versions", key.id, version.version, key.algorithm}));
    if (key.has_mac_keys) {
      version.mac_key = version.private_key.substr(version.private_key.size() - kMacKeySize);
      version.private_key.resize(version.private_key.size() - kMacKeySize);
    }
    versions.push_back(std::move(version));
  }
  return versions;
}

absl::StatusOr<std::vector<Held>> ListHeldKeys(Transaction& tx, std::string_view after,
                                               int64_t limit) {
  return tx.sql.All(
      "SELECT name, algorithm FROM keys WHERE epoch <> $1 AND name > $2 ORDER BY name LIMIT $3",
      {tx.epoch, after, limit}, ParseHeld);
}

}  // namespace curvet::rows
