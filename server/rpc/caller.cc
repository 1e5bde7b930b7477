#include "rpc/caller.h"

#include <algorithm>

#include "base/errors.h"
#include "rpc/refusal.h"

namespace curvet {
namespace {

bool Allows(std::string_view action, std::string_view permission) {
  if (action != "*" && !action.ends_with(".*")) return action == permission;
  action.remove_suffix(1);
  return permission.starts_with(action);
}

}  // namespace

bool Caller::HasAction(std::string_view action) const {
  const auto allows = [&](const std::string& own) { return Allows(own, action); };
  return grant_ && (action == kAnyTokenPermission || std::ranges::any_of(grant_->actions, allows));
}

absl::Status Caller::CheckPermission(std::string_view permission) const {
  if (HasAction(permission)) return absl::OkStatus();
  return RefusedToToken(Error(absl::StatusCode::kPermissionDenied, "ACTION_NOT_ALLOWED",
                              "the token does not allow " + std::string(permission)),
                        grant_ ? id() : "");
}

bool Caller::CanAccessKey(std::string_view key_name) const {
  const auto matches = [&](const std::string& prefix) { return key_name.starts_with(prefix); };
  return grant_ && std::ranges::any_of(grant_->key_prefixes, matches);
}

absl::Status Caller::CheckKeyAccess(std::string_view key_name) const {
  if (CanAccessKey(key_name)) return absl::OkStatus();
  return RefusedForKey(Error(absl::StatusCode::kPermissionDenied, "KEY_NOT_ALLOWED",
                             "the token does not reach keys of that name"),
                       key_name);
}

}  // namespace curvet
