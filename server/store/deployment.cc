#include "store/deployment.h"

#include "base/errors.h"
#include "store/migrations.h"

namespace curvet::store {
namespace {

// The deployment is loaded before its schema is migrated.
constexpr int64_t kFirstSchemaWithUserEpoch = 8;
constexpr int64_t kFirstSchemaWithAuditChain = 13;

// Text, so that the tag tells it from a `user_epoch`.
std::string_view ChainOf(const Deployment& deployment) {
  return deployment.chained ? "hmac-sha256" : "";
}

// The master key seals in the keyring's own format, as version 0.
Keyring Wrapper(std::string_view master_key) {
  Keyring wrapper;
  wrapper.AddVersion(0, master_key);
  return wrapper;
}

absl::StatusOr<std::map<int64_t, Secret>> UnwrapKeyring(Connection& sql,
                                                        std::string_view master_key) {
  const Keyring wrapper = Wrapper(master_key);
  ASSIGN_OR_RETURN(const auto rows,
                   sql.All("SELECT version, wrapped FROM keyring WHERE version > 0", {},
                           [](const Row& row) { return std::pair(row.Int(0), row.String(1)); }));
  std::map<int64_t, Secret> versions;
  for (const auto& [version, wrapped] : rows) {
    absl::StatusOr<Secret> key = wrapper.Unseal(wrapped, {"keyring", version});
    if (!key.ok()) return absl::UnauthenticatedError("the master key does not open the keyring");
    versions[version] = *std::move(key);
  }
  return versions;
}

Secret TaggedFields(const Deployment& deployment) {
  Secret fields = Encode({"deployment", deployment.realm, deployment.epoch});
  if (deployment.user_epoch != 0) fields += Encode({deployment.user_epoch});
  if (deployment.chained) fields += Encode({ChainOf(deployment)});
  return fields;
}

absl::Status SaveVersion(Connection& sql, std::string_view master_key, int64_t version,
                         std::string_view key) {
  return sql.Execute(
      "INSERT INTO keyring (version, wrapped, create_time) VALUES ($1, $2, $3) "
      "ON CONFLICT (version) DO UPDATE SET wrapped = $2",
      {version, Blob{Wrapper(master_key).Seal(key, {"keyring", version})}, sql.now()});
}

absl::Status SaveWrappedMasterKey(Connection& sql, std::string_view wrapped) {
  RETURN_IF_ERROR(sql.Execute("DELETE FROM keyring WHERE version = 0", {}));
  if (wrapped.empty()) return absl::OkStatus();
  return sql.Execute("INSERT INTO keyring (version, wrapped, create_time) VALUES (0, $1, $2)",
                     {Blob{wrapped}, sql.now()});
}

}  // namespace

absl::StatusOr<Deployment> CreateDeployment(Connection& sql, const FreshMasterKey& master_key,
                                            std::string_view realm) {
  constexpr int64_t kVersion = 1;
  const Secret key = RandomSecret(Keyring::kKeySize);
  RETURN_IF_ERROR(SaveVersion(sql, master_key.key, kVersion, key));
  RETURN_IF_ERROR(SaveWrappedMasterKey(sql, master_key.wrapped));
  Deployment deployment;
  deployment.keyring.AddVersion(kVersion, key);
  deployment.whole_keyring = deployment.keyring;
  deployment.realm = realm;
  RETURN_IF_ERROR(SaveDeployment(sql, deployment));
  return deployment;
}

absl::StatusOr<std::string> ReadWrappedMasterKey(Connection& sql) {
  ASSIGN_OR_RETURN(const int64_t schema_version, ReadSchemaVersion(sql));
  if (schema_version == 0) return absl::FailedPreconditionError("the database holds no deployment");
  std::string wrapped;
  RETURN_IF_ERROR(sql.Query("SELECT wrapped FROM keyring WHERE version = 0", {},
                            [&](const Row& row) { wrapped = row.String(0); }));
  return wrapped;
}

absl::StatusOr<Deployment> LoadDeployment(Connection& sql, std::string_view master_key) {
  Deployment deployment;
  ASSIGN_OR_RETURN(const auto versions, UnwrapKeyring(sql, master_key));
  for (const auto& [version, key] : versions) deployment.whole_keyring.AddVersion(version, key);

  std::string tag;
  RETURN_IF_ERROR(sql.Query("SELECT realm, epoch, tag FROM deployment", {}, [&](const Row& row) {
    deployment.realm = row.String(0);
    deployment.epoch = row.Int(1);
    tag = row.String(2);
  }));
  ASSIGN_OR_RETURN(const int64_t schema_version, ReadSchemaVersion(sql));
  if (schema_version >= kFirstSchemaWithUserEpoch) {
    RETURN_IF_ERROR(sql.Query("SELECT user_epoch FROM deployment", {},
                              [&](const Row& row) { deployment.user_epoch = row.Int(0); }));
  }
  if (schema_version >= kFirstSchemaWithAuditChain) {
    ASSIGN_OR_RETURN(deployment.chained,
                     sql.Any("SELECT 1 FROM deployment WHERE audit_chain <> ''"));
  }
  ASSIGN_OR_RETURN(deployment.keyring, KeyringInForce(deployment, tag));
  return deployment;
}

absl::StatusOr<Keyring> KeyringInForce(const Deployment& deployment, std::string_view tag,
                                       int64_t oldest) {
  Keyring keyring = deployment.whole_keyring.Slice(oldest, Keyring::VersionOf(tag));
  RETURN_IF_ERROR(keyring.CheckTag(tag, TaggedFields(deployment)));
  return keyring;
}

absl::Status ExtendKeyring(Connection& sql, std::string_view old_master_key,
                           const FreshMasterKey& new_master_key) {
  ASSIGN_OR_RETURN(auto versions, UnwrapKeyring(sql, old_master_key));
  versions[versions.rbegin()->first + 1] = RandomSecret(Keyring::kKeySize);
  for (const auto& [version, key] : versions) {
    RETURN_IF_ERROR(SaveVersion(sql, new_master_key.key, version, key));
  }
  return SaveWrappedMasterKey(sql, new_master_key.wrapped);
}

absl::Status DeleteKeyringVersionsBelow(Connection& sql, int64_t version) {
  return sql.Execute("DELETE FROM keyring WHERE version > 0 AND version < $1", {version});
}

absl::Status SaveDeployment(Connection& sql, const Deployment& deployment) {
  return sql.Execute(
      "INSERT INTO deployment (id, realm, epoch, tag, user_epoch, audit_chain) "
      "VALUES (1, $1, $2, $3, $4, $5) ON CONFLICT (id) "
      "DO UPDATE SET realm = $1, epoch = $2, tag = $3, user_epoch = $4, audit_chain = $5",
      {deployment.realm, deployment.epoch, Blob{deployment.keyring.Tag(TaggedFields(deployment))},
       deployment.user_epoch, ChainOf(deployment)});
}

}  // namespace curvet::store
