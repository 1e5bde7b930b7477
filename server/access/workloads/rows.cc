#include "access/workloads/rows.h"

namespace curvet::rows {
namespace {

absl::StatusOr<std::optional<Role>> ReadRole(Transaction& tx, const char* select,
                                             std::string_view by) {
  const auto parse = [](const Row& row) {
    return std::tuple(row.String(0), row.String(1), row.String(2));
  };
  ASSIGN_OR_RETURN(const auto row, tx.sql.One(select, {by}, parse));
  if (!row) return std::nullopt;
  const auto& [name, id, sealed] = *row;
  ASSIGN_OR_RETURN(const Secret secret, tx.keyring.Unseal(sealed, {"workload_roles", name, id}));
  ASSIGN_OR_RETURN(std::optional<ApiToken> token, FindApiTokenById(tx, id));
  if (!token) return CorruptRow("api_tokens");
  FieldReader fields(secret);
  Role role{name, *std::move(token), Secret(fields.Bytes()), {}};
  if (!role.spec.ParseFromString(std::string(fields.Bytes()))) return CorruptRow("workload_roles");
  return role;
}

std::string SealRole(const Transaction& tx, const Role& role, std::string_view spec) {
  return tx.keyring.Seal(Encode({role.key, spec}), {"workload_roles", role.name, role.token.id});
}

std::string FirstColumn(const Row& row) { return row.String(0); }

}  // namespace

absl::Status InsertRole(Transaction& tx, const Role& role) {
  return tx.sql.Execute(
      "INSERT INTO workload_roles (id, name, deleted, sealed) VALUES ($1, $2, 0, $3)",
      {role.token.id, role.name, Blob{SealRole(tx, role, role.spec.SerializeAsString())}});
}

absl::Status DeleteRole(Transaction& tx, const Role& role) {
  return tx.sql.Execute("UPDATE workload_roles SET deleted = 1, sealed = $2 WHERE id = $1",
                        {role.token.id, Blob{SealRole(tx, role, "")}});
}

absl::StatusOr<std::optional<Role>> FindRole(Transaction& tx, std::string_view name) {
  return ReadRole(tx, "SELECT name, id, sealed FROM workload_roles WHERE name = $1 AND deleted = 0",
                  name);
}

absl::StatusOr<std::optional<Role>> FindRoleById(Transaction& tx, std::string_view id) {
  return ReadRole(tx, "SELECT name, id, sealed FROM workload_roles WHERE id = $1", id);
}

absl::StatusOr<std::optional<std::string>> FindRoleId(Transaction& tx, std::string_view name) {
  return tx.sql.One("SELECT id FROM workload_roles WHERE name = $1 AND deleted = 0", {name},
                    FirstColumn);
}

absl::StatusOr<std::vector<std::string>> ListRoleIds(Transaction& tx, std::string_view after) {
  return tx.sql.All("SELECT id FROM workload_roles WHERE name > $1 AND deleted = 0 ORDER BY name",
                    {after}, FirstColumn);
}

}  // namespace curvet::rows
