#include "store/users.h"

#include "base/errors.h"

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

}  // namespace

absl::Status SaveUser(Transaction& tx, const User& user) {
  return tx.sql.Execute(
      "INSERT INTO users (id, username, enabled, create_time, tag) VALUES ($1, $2, $3, $4, $5) "
      "ON CONFLICT (id) DO UPDATE SET username = $2, enabled = $3, tag = $5",
      {user.id, user.username, user.enabled, user.create_time,
       Blob{tx.keyring.Tag(TaggedFields(user))}});
}

absl::StatusOr<std::optional<User>> FindUser(Transaction& tx, std::string_view username) {
  std::string tag;
  ASSIGN_OR_RETURN(std::optional<User> user,
                   tx.sql.One("SELECT id, enabled, create_time, tag FROM users WHERE username = $1",
                              {username}, [&](const Row& row) {
                                tag = row.String(3);
                                return User{row.String(0), std::string(username), row.Flag(1),
                                            row.Time(2)};
                              }));
  if (user) RETURN_IF_ERROR(tx.keyring.CheckTag(tag, TaggedFields(*user)));
  return user;
}

absl::Status InsertPasswordCredential(Transaction& tx, std::string_view user_id,
                                      const PasswordCredential& credential) {
  const KsfConfig& ksf = credential.ksf;
  RETURN_IF_ERROR(tx.sql.Execute(
      "INSERT INTO password_credentials (user_id, version, credential_id, opaque_key_version, "
      "ksf_memory_kib, ksf_passes, ksf_lanes, create_time, sealed) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
      {user_id, credential.version, Blob{credential.credential_id}, credential.opaque_key_version,
       ksf.memory_kib, ksf.passes, ksf.lanes, tx.now(),
       Blob{tx.keyring.Seal(credential.record, SealedFields(user_id, credential))}}));
  return tx.sql.Execute(
      "INSERT INTO ksf_profiles (memory_kib, passes, lanes, credentials) VALUES ($1, $2, $3, 1) "
      "ON CONFLICT (memory_kib, passes, lanes) "
      "DO UPDATE SET credentials = ksf_profiles.credentials + 1",
      {ksf.memory_kib, ksf.passes, ksf.lanes});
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
                       row.Int(3), row.String(4), row.Int(5), ParseKsf(row), {}};
                 }));
  if (credential) {
    ASSIGN_OR_RETURN(credential->record,
                     tx.keyring.Unseal(sealed, SealedFields(user_id, *credential)));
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
