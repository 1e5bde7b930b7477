#pragma once

#include "access/rows.h"
#include "curvet/v1/workload.pb.h"

namespace curvet::rows {

struct Role {
  std::string name;
  ApiToken token;  // its ID, rights, maker and end
  Secret key;      // from which that of its tokens is derived
  v1::RoleSpec spec;
};

// After its token.
absl::Status InsertRole(Transaction& tx, const Role& role);
// Frees the name of a role whose token is revoked, and drops its spec.
absl::Status DeleteRole(Transaction& tx, const Role& role);

// These also find a role that is expired, revoked or held; the second, a deleted one.
absl::StatusOr<std::optional<Role>> FindRole(Transaction& tx, std::string_view name);
absl::StatusOr<std::optional<Role>> FindRoleById(Transaction& tx, std::string_view id);

// These are not authenticated, and only say what to look up.
absl::StatusOr<std::optional<std::string>> FindRoleId(Transaction& tx, std::string_view name);
// The IDs of those whose names come after `after`, in the bytewise order of the names.
absl::StatusOr<std::vector<std::string>> ListRoleIds(Transaction& tx, std::string_view after);

}  // namespace curvet::rows
