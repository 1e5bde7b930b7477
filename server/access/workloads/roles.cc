#include "access/workloads/roles.h"

#include "access/workloads/spec.h"

namespace curvet::workloads {
namespace {

constexpr size_t kCachedRoles = 10'000;

}  // namespace

const char* EndOf(const rows::Role& role, absl::Time now) {
  if (role.token.revoke_time != store::kNever) return "the role is revoked";
  if (role.token.expire_time <= now) return "the role has expired, with the token that made it";
  return role.token.held ? "the role is held since a restore or a reset of the admin token"
                         : nullptr;
}

// A role never changes but for its token's row, and the keyring.
Roles::Roles(store::Store& store) : store_(store), cache_(kCachedRoles) {
  store.OnChange(rows::kApiTokenTopic, [this](const store::Store::Notice& notice) {
    if (rows::IsRoleId(notice.subject)) cache_.Forget(notice.subject);
  });
  store.OnChange({"master_key"}, [this](const store::Store::Notice&) { cache_.ForgetAll(); });
}

Roles::Found Roles::ById(std::string_view id) {
  return cache_.Get(id, [&]() -> Found {
    std::optional<rows::Role> row;
    Secret mac_key;
    RETURN_IF_ERROR(store_.Read([&](store::Transaction& tx) -> absl::Status {
      ASSIGN_OR_RETURN(row, rows::FindRoleById(tx, id));
      if (row) mac_key = Secret(tx.keyring.Tag({"workload tokens", row->key}));
      return absl::OkStatus();
    }));
    if (!row) return nullptr;
    Role role{*std::move(row), std::move(mac_key), nullptr};
    if (!role.spec.jwks().empty()) {
      ASSIGN_OR_RETURN(jose::KeySet keys, jose::KeySet::Read(role.spec.jwks()));
      role.given_keys = std::make_shared<const jose::KeySet>(std::move(keys));
    }
    return std::make_shared<const Role>(std::move(role));
  });
}

Roles::Found Roles::ByName(std::string_view name) {
  if (!IsRoleName(name)) return nullptr;
  ASSIGN_OR_RETURN(
      const std::optional<std::string> id,
      store_.ReadValue([&](store::Transaction& tx) { return rows::FindRoleId(tx, name); }));
  if (!id) return nullptr;
  ASSIGN_OR_RETURN(std::shared_ptr<const Role> role, ById(*id));
  if (role && role->name != name) return store::CorruptRow("workload_roles");
  return role;
}

std::shared_ptr<const Role> Roles::IfCached(std::string_view id) {
  return *cache_.Get(id, []() -> Found { return nullptr; });
}

}  // namespace curvet::workloads
