#include "login/password/rows.h"

#include <deque>
#include <map>

#include "base/errors.h"
#include "curvet/opaque.h"

namespace curvet::rows {
namespace {

Secret TaggedFields(const KnownClient& client, absl::Time expire_time, int64_t epoch) {
  return Encode({"known_clients", client.secret_hash, client.user_id, client.credential_version,
                 expire_time, epoch});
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

absl::Status DeletePasswordCredential(Transaction& tx, std::string_view user_id) {
  RETURN_IF_ERROR(tx.sql.Execute(
      "UPDATE ksf_profiles SET credentials = credentials - 1 WHERE (memory_kib, passes, lanes) IN "
      "(SELECT ksf_memory_kib, ksf_passes, ksf_lanes FROM password_credentials WHERE user_id = $1)",
      {user_id}));
  return tx.sql.Execute("DELETE FROM password_credentials WHERE user_id = $1", {user_id});
}

absl::Status InsertPasswordCredentials(Transaction& tx,
                                       std::span<const NewCredential> credentials) {
  std::deque<std::string> sealed;
  std::vector<Param> values;
  std::map<std::vector<int64_t>, int64_t> counts;  // by costs
  for (const auto& [user_id, credential] : credentials) {
    const KsfConfig& ksf = credential.ksf;
    const Secret plaintext = credential.record + Secret(credential.wrapped_data_key);
    values.insert(
        values.end(),
        {user_id, credential.version, Blob{credential.credential_id}, credential.opaque_key_version,
         ksf.memory_kib, ksf.passes, ksf.lanes, tx.now(),
         Blob{sealed.emplace_back(tx.keyring.Seal(plaintext, SealedFields(user_id, credential)))}});
    ++counts[{ksf.memory_kib, ksf.passes, ksf.lanes}];
  }
  for (const auto& [costs, count] : counts) {
    tx.Tally(
        "INSERT INTO ksf_profiles (memory_kib, passes, lanes, credentials) VALUES ($1, $2, $3, $4) "
        "ON CONFLICT (memory_kib, passes, lanes) "
        "DO UPDATE SET credentials = ksf_profiles.credentials + $4",
        {costs[0], costs[1], costs[2], count});
  }
  return tx.ExecuteForAll(
      Scope::Nothing(),
      "INSERT INTO password_credentials (user_id, version, credential_id, opaque_key_version, "
      "ksf_memory_kib, ksf_passes, ksf_lanes, create_time, sealed) VALUES ",
      "", values, 9);
}

absl::Status ReplacePasswordCredential(Transaction& tx, std::string_view user_id,
                                       const PasswordCredential& credential) {
  RETURN_IF_ERROR(DeletePasswordCredential(tx, user_id));
  return InsertPasswordCredentials(tx,
                                   std::vector<NewCredential>{{std::string(user_id), credential}});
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

absl::Status SaveKnownClient(Transaction& tx, const KnownClient& client, absl::Time expire_time,
                             int64_t per_user) {
  ASSIGN_OR_RETURN(
      const std::vector<std::string> stale,
      tx.sql.All("SELECT secret_hash FROM known_clients WHERE user_id = $1 AND secret_hash <> $2 "
                 "ORDER BY expire_time DESC LIMIT 1000000 OFFSET $3",
                 {client.user_id, Blob{client.secret_hash}, per_user - 1},
                 [](const Row& row) { return row.String(0); }));
  for (const std::string& hash : stale) {
    RETURN_IF_ERROR(tx.Execute(Scope::User(client.user_id),
                               "DELETE FROM known_clients WHERE secret_hash = $1", {Blob{hash}}));
  }
  return tx.Execute(
      Scope::User(client.user_id),
      "INSERT INTO known_clients (secret_hash, user_id, credential_version, expire_time, tag) "
      "VALUES ($1, $2, $3, $4, $5) ON CONFLICT (secret_hash) "
      "DO UPDATE SET credential_version = $3, expire_time = $4, tag = $5",
      {Blob{client.secret_hash}, client.user_id, client.credential_version, expire_time,
       Blob{tx.keyring.Tag(TaggedFields(client, expire_time, tx.epoch))}});
}

absl::StatusOr<std::optional<absl::Time>> FindKnownClient(Transaction& tx,
                                                          const KnownClient& client) {
  std::string tag;
  ASSIGN_OR_RETURN(
      const std::optional<absl::Time> expire_time,
      tx.sql.One("SELECT expire_time, tag FROM known_clients WHERE secret_hash = $1 "
                 "AND user_id = $2 AND credential_version = $3 AND expire_time > $4",
                 {Blob{client.secret_hash}, client.user_id, client.credential_version, tx.now()},
                 [&](const Row& row) {
                   tag = row.String(1);
                   return row.Time(0);
                 }));
  if (expire_time) {
    RETURN_IF_ERROR(tx.keyring.CheckTag(tag, TaggedFields(client, *expire_time, tx.epoch)));
  }
  return expire_time;
}

}  // namespace curvet::rows
