#include "keys/key_checks.h"

#include "base/errors.h"

namespace curvet {

absl::StatusOr<rows::Key> RequireKey(store::Transaction& tx, std::string_view name,
                                     std::string_view field) {
  ASSIGN_OR_RETURN(std::optional<rows::Key> key, rows::FindKey(tx, name));
  if (!key)
    return Error(absl::StatusCode::kNotFound, "KEY_NOT_FOUND", "no key has that name", field);
  return *std::move(key);
}

absl::Status CheckUsable(const rows::Key& key, int64_t epoch, std::string_view field) {
  constexpr auto kCode = absl::StatusCode::kFailedPrecondition;
  if (key.destroy_time != store::kNever) {
    return Error(kCode, "KEY_DELETED", "the key is deleted; that can still be undone", field);
  }
  if (!key.enabled) return Error(kCode, "KEY_DISABLED", "the key is disabled", field);
  return key.epoch == epoch ? absl::OkStatus() : KeyHeld(field);
}

absl::Status KeyHeld(std::string_view field) {
  return Error(absl::StatusCode::kFailedPrecondition, "KEY_HELD",
               "the key is held since a restore; an administrator confirms it with "
               "`curvet held confirm keys NAME`",
               field);
}

absl::Status KeyReplaced() {
  return Error(absl::StatusCode::kAborted, "KEY_CHANGED", "the key was replaced meanwhile");
}

absl::Status VersionNotFound(const rows::Key& key, int64_t version, std::string_view field) {
  return Error(absl::StatusCode::kNotFound, "KEY_VERSION_NOT_FOUND",
               version > key.latest_version
                   ? "the key's versions end at " + std::to_string(key.latest_version)
                   : "the key has no such version; if it had, a restore lost it",
               field);
}

absl::StatusOr<rows::KeyVersion> RequireVersion(store::Transaction& tx, const rows::Key& key,
                                                int64_t version, std::string_view field) {
  const int64_t number = version == 0 ? key.current_version : version;
  ASSIGN_OR_RETURN(auto from_there, rows::ReadKeyVersions(tx, key, number - 1, 1));
  if (from_there.empty() || from_there[0].version != number) {
    return VersionNotFound(key, number, field);
  }
  return std::move(from_there[0]);
}

}  // namespace curvet
