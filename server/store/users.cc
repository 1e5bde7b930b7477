#include "store/users.h"

#include "base/errors.h"
#include "curvet/opaque.h"
#include "store/tagged_rows.h"

#define SELECT_USERS "SELECT id, username, enabled, create_time, tag FROM users "

namespace curvet::store {
namespace {

Secret TaggedFields(const User& user) {
  return Encode({"users", user.id, user.username, user.enabled, user.create_time});
}

Secret SealedFields(std::string_view user_id, const PasswordCredential& credential) {
  return Encode({"password_credentials", user_id, credential.version, credential.credential_id,
                 credential.opaque_key_version, credential.ksf.memory_kib, credential.ksf.passes,
                 credential.ksf.lanes});
}

KsfConfig ParseKsf(const Row& row) {
  const auto cost = [&](int column) { return static_cast<uint32_t>(row.Int(column)); };
  return {.memory_kib = cost(0), .passes = cost(1), .lanes = cost(2)};
}

absl::StatusOr<std::vector<User>> SelectUsers(Transaction& tx, const char* sql, Params params) {
  return SelectTagged(
      tx, sql, params, 4,
      [](const Row& row) { return User{row.String(0), row.String(1), row.Flag(2), row.Time(3)}; },
      TaggedFields);
}

absl::Status DeletePasswordCredential(Transaction& tx, std::string_view user_id) {
  RETURN_IF_ERROR(tx.sql.Execute(
      "UPDATE ksf_profiles SET credentials = credentials - 1 WHERE (memory_kib, passes, lanes) IN "
      "(SELECT ksf_memory_kib, ksf_passes, ksf_lanes FROM password_credentials WHERE user_id = $1)",
      {user_id}));
  return tx.sql.Execute("DELETE FROM password_credentials WHERE user_id = $1", {user_id});
}

}  // namespace

absl::Status SaveUser(Transaction& tx, const User& user) {
  return tx.sql.Execute(
      "INSERT INTO users (id, username, enabled, create_time, tag) VALUES ($1, $2, $3, $4, $5) "
      "ON CONFLICT (id) DO UPDATE SET username = $2, enabled = $3, tag = $5",
      {user.id, user.username, user.enabled, user.create_time,
       Blob{tx.keyring.Tag(TaggedFields(user))}});
}

absl::StatusOr<std::optional<User>> FindUser(Transaction& tx, std::string_view username) {
  return First(SelectUsers(tx, SELECT_USERS "WHERE username = $1", {username}));
}

absl::StatusOr<std::optional<User>> FindUserById(Transaction& tx, std::string_view id) {
  return First(SelectUsers(tx, SELECT_USERS "WHERE id = $1", {id}));
}

absl::StatusOr<std::vector<User>> ListUsers(Transaction& tx, std::string_view after,
                                            int64_t limit) {
  return SelectUsers(tx, SELECT_USERS "WHERE username > $1 ORDER BY username LIMIT $2",
                     {after, limit});
}

absl::Status DeleteUser(Transaction& tx, std::string_view id) {
  RETURN_IF_ERROR(DeletePasswordCredential(tx, id));
  return tx.sql.Execute("DELETE FROM users WHERE id = $1", {id});
}

absl::Status InsertPasswordCredential(Transaction& tx, std::string_view user_id,
                                      const PasswordCredential& credential) {
  const KsfConfig& ksf = credential.ksf;
  const Secret plaintext = credential.record + Secret(credential.wrapped_data_key);
  RETURN_IF_ERROR(tx.sql.Execute(
      "INSERT INTO password_credentials (user_id, version, credential_id, opaque_key_version, "
      "ksf_memory_kib, ksf_passes, ksf_lanes, create_time, sealed) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
      {user_id, credential.version, Blob{credential.credential_id}, credential.opaque_key_version,
       ksf.memory_kib, ksf.passes, ksf.lanes, tx.now(),
       Blob{tx.keyring.Seal(plaintext, SealedFields(user_id, credential))}}));
  return tx.sql.Execute(
      "INSERT INTO ksf_profiles (memory_kib, passes, lanes, credentials) VALUES ($1, $2, $3, 1) "
      "ON CONFLICT (memory_kib, passes, lanes) "
      "DO UPDATE SET credentials = ksf_profiles.credentials + 1",
      {ksf.memory_kib, ksf.passes, ksf.lanes});
}

absl::Status ReplacePasswordCredential(Transaction& tx, std::string_view user_id,
                                       const PasswordCredential& credential) {
  RETURN_IF_ERROR(DeletePasswordCredential(tx, user_id));
  return InsertPasswordCredential(tx, user_id, credential);
}

absl::StatusOr<bool> IsOpaqueKeyInUse(Transaction& tx, int64_t version) {
  return tx.sql.Any("SELECT 1 FROM password_credentials WHERE opaque_key_version = $1 LIMIT 1",
                    {version});
}

absl::StatusOr<std::optional<PasswordCredential>> FindPasswordCredential(Transaction& tx,
                                                                         std::string_view user_id) {
  std::string sealed;
  ASSIGN_OR_RETURN(
      std::optional<PasswordCredential> credential,
      tx.sql.One("SELECT ksf_memory_kib, ksf_passes, ksf_lanes, version, credential_id, "
                 "opaque_key_version, sealed FROM password_credentials WHERE user_id = $1",
                 {user_id}, [&](const Row& row) {
                   sealed = row.String(6);
                   return PasswordCredential{
                       row.Int(3), row.String(4), row.Int(5), ParseKsf(row), {}, {}};
                 }));
  if (credential) {
    ASSIGN_OR_RETURN(credential->record,
                     tx.keyring.Unseal(sealed, SealedFields(user_id, *credential)));
    credential->wrapped_data_key =
        std::string_view(credential->record).substr(CURVET_OPAQUE_RECORD_SIZE);
    credential->record.resize(CURVET_OPAQUE_RECORD_SIZE);
  }
  return credential;
}

absl::StatusOr<std::vector<KsfProfile>> ListKsfProfiles(Transaction& tx) {
  return tx.sql.All(
      "SELECT memory_kib, passes, lanes, credentials FROM ksf_profiles WHERE credentials > 0 "
      "ORDER BY memory_kib, passes, lanes",
      {}, [](const Row& row) { return KsfProfile{ParseKsf(row), row.Int(3)}; });
}

}  // namespace curvet::store
