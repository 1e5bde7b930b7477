#include "store/api_tokens.h"

#include "base/errors.h"

namespace curvet::store {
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

}  // namespace

absl::Status InsertApiToken(Transaction& tx, const ApiToken& token) {
  return tx.sql.Execute(
      "INSERT INTO api_tokens (id, secret_hash, description, actions, key_prefixes, epoch, "
      "create_time, expire_time, revoke_time, tag) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, "
      "$10)",
      {token.id, Blob{token.secret_hash}, token.description, Blob{EncodeList(token.actions)},
       Blob{EncodeList(token.key_prefixes)}, token.epoch, token.create_time, token.expire_time,
       token.revoke_time, Blob{tx.keyring.Tag(TaggedFields(token))}});
}

absl::StatusOr<std::optional<ApiToken>> FindApiToken(Transaction& tx,
                                                     std::string_view secret_hash) {
  std::string tag;
  ASSIGN_OR_RETURN(
      std::optional<ApiToken> token,
      tx.sql.One("SELECT id, description, actions, key_prefixes, epoch, create_time, expire_time, "
                 "revoke_time, tag FROM api_tokens WHERE secret_hash = $1",
                 {Blob{secret_hash}}, [&](const Row& row) {
                   tag = row.String(8);
                   return ApiToken{.id = row.String(0),
                                   .secret_hash = std::string(secret_hash),
                                   .description = row.String(1),
                                   .actions = DecodeList(row.String(2)),
                                   .key_prefixes = DecodeList(row.String(3)),
                                   .epoch = row.Int(4),
                                   .create_time = row.Time(5),
                                   .expire_time = row.Time(6),
                                   .revoke_time = row.Time(7)};
                 }));
  if (token) RETURN_IF_ERROR(tx.keyring.CheckTag(tag, TaggedFields(*token)));
  return token;
}

}  // namespace curvet::store
