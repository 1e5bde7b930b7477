#include "access/rows.h"

#include "base/errors.h"

namespace curvet::rows {
namespace {

Secret EncodeList(const std::vector<std::string>& items) {
  Secret encoded;
  for (const std::string& item : items) encoded += Encode({item});
  return encoded;
}

std::vector<std::string> DecodeList(std::string_view encoded) {
  std::vector<std::string> items;
  for (FieldReader reader(encoded); !reader.done();) items.emplace_back(reader.Bytes());
  return items;
}

Secret TaggedFields(const ApiToken& token) {
  return Encode({"api_tokens", token.id, token.secret_hash, token.description,
                 EncodeList(token.actions), EncodeList(token.key_prefixes), token.epoch,
                 token.create_time, token.expire_time, token.revoke_time});
}

#define SELECT_TOKENS                                                                             \
  "SELECT id, secret_hash, description, actions, key_prefixes, epoch, create_time, expire_time, " \
  "revoke_time, tag, maker FROM api_tokens "

absl::StatusOr<std::vector<ApiToken>> ReadTokens(Transaction& tx, const char* select,
                                                 Params params) {
  const auto parse = [&](const Row& row) {
    return std::pair(ApiToken{.id = row.String(0),
                              .secret_hash = row.String(1),
                              .description = row.String(2),
                              .actions = DecodeList(row.String(3)),
                              .key_prefixes = DecodeList(row.String(4)),
                              .epoch = row.Int(5),
                              .create_time = row.Time(6),
                              .expire_time = row.Time(7),
                              .revoke_time = row.Time(8),
                              .maker = row.String(10),
                              .held = row.Int(5) != tx.epoch},
                     row.String(9));
  };
  ASSIGN_OR_RETURN(auto rows, tx.sql.All(select, params, parse));
  std::vector<ApiToken> tokens;
  for (auto& [token, tag] : rows) {
    RETURN_IF_ERROR(tx.keyring.CheckTag(tag, TaggedFields(token)));
    tokens.push_back(std::move(token));
  }
  return tokens;
}

}  // namespace

absl::Status InsertApiToken(Transaction& tx, const ApiToken& token) {
  return tx.sql.Execute(
      "INSERT INTO api_tokens (id, secret_hash, description, actions, key_prefixes, epoch, "
      "create_time, expire_time, revoke_time, tag, maker) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
      {token.id, Blob{token.secret_hash}, token.description, Blob{EncodeList(token.actions)},
       Blob{EncodeList(token.key_prefixes)}, token.epoch, token.create_time, token.expire_time,
       token.revoke_time, Blob{tx.keyring.Tag(TaggedFields(token))}, token.maker});
}

absl::Status UpdateApiToken(Transaction& tx, const ApiToken& token) {
  tx.Touch(kApiTokenTopic, token.id);
  return tx.sql.Execute(
      "UPDATE api_tokens SET epoch = $2, revoke_time = $3, tag = $4 WHERE id = $1",
      {token.id, token.epoch, token.revoke_time, Blob{tx.keyring.Tag(TaggedFields(token))}});
}

absl::StatusOr<std::optional<ApiToken>> FindApiToken(Transaction& tx,
                                                     std::string_view secret_hash) {
  return First(ReadTokens(tx, SELECT_TOKENS "WHERE secret_hash = $1", {Blob{secret_hash}}));
}

absl::StatusOr<std::optional<ApiToken>> FindApiTokenById(Transaction& tx, std::string_view id) {
  return First(ReadTokens(tx, SELECT_TOKENS "WHERE id = $1", {id}));
}

absl::StatusOr<std::vector<ApiToken>> ListApiTokens(Transaction& tx, std::string_view after,
                                                    int64_t limit) {
  return ReadTokens(tx, SELECT_TOKENS "WHERE id > $1 ORDER BY id LIMIT $2", {after, limit});
}

absl::StatusOr<std::vector<ApiToken>> ListDescendants(Transaction& tx, std::string_view id,
                                                      std::string_view spared_id) {
  return ReadTokens(
      tx,
      "WITH RECURSIVE heirs (heir) AS (SELECT id FROM api_tokens WHERE maker = $1 AND id <> $2 "
      "UNION SELECT id FROM api_tokens JOIN heirs ON maker = heir WHERE id <> $2) " SELECT_TOKENS
      "JOIN heirs ON id = heir ORDER BY id",
      {id, spared_id});
}

absl::StatusOr<std::vector<std::string>> ListAncestors(Transaction& tx, std::string_view id) {
  return tx.sql.All(
      "WITH RECURSIVE ancestors (ancestor) AS (SELECT maker FROM api_tokens WHERE id = $1 "
      "UNION SELECT maker FROM api_tokens JOIN ancestors ON id = ancestor) "
      "SELECT ancestor FROM ancestors",
      {id}, [](const Row& row) { return row.String(0); });
}

absl::StatusOr<std::vector<std::pair<std::string, absl::Time>>> ListLiveTokenHashes(
    Transaction& tx, std::string_view id) {
  return tx.sql.All(
      "SELECT secret_hash, expire_time FROM api_tokens WHERE ($1 = '' OR id = $1) AND "
      "revoke_time IS NULL AND (expire_time IS NULL OR expire_time > $2)",
      {id, tx.now()}, [](const Row& row) { return std::pair(row.String(0), row.Time(1)); });
}

absl::Status DeleteApiToken(Transaction& tx, std::string_view id) {
  tx.Touch(kApiTokenTopic, id);
  return tx.sql.Execute("DELETE FROM api_tokens WHERE id = $1", {id});
}

absl::StatusOr<std::vector<Held>> ListHeldApiTokens(Transaction& tx, std::string_view after,
                                                    int64_t limit) {
  return tx.sql.All(
      "SELECT id, description, epoch FROM api_tokens WHERE revoke_time IS NULL AND " HELD_AND_LIVE,
      {tx.epoch, after, limit, tx.now()}, [](const Row& row) {
        return Held{row.String(0), row.String(1), row.Int(2) == kSuspectEpoch};
      });
}

}  // namespace curvet::rows
