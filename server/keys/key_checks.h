// The refusals that managing a key and using it share. `field` holds the key's name.
#pragma once

#include <cstdint>
#include <string_view>

#include "keys/rows.h"

namespace curvet {

// Fails with NOT_FOUND (KEY_NOT_FOUND).
absl::StatusOr<rows::Key> RequireKey(store::Transaction& tx, std::string_view name,
                                     std::string_view field);

// Fails with FAILED_PRECONDITION (KEY_DELETED, KEY_DISABLED or KEY_HELD).
absl::Status CheckUsable(const rows::Key& key, int64_t epoch, std::string_view field);
absl::Status KeyHeld(std::string_view field);

// ABORTED (KEY_CHANGED), for work that was prepared outside its transaction.
absl::Status KeyReplaced();

// NOT_FOUND (KEY_VERSION_NOT_FOUND). Here `field` holds the version.
absl::Status VersionNotFound(const rows::Key& key, int64_t version, std::string_view field);
// 0 gives the current version.
absl::StatusOr<rows::KeyVersion> RequireVersion(store::Transaction& tx, const rows::Key& key,
                                                int64_t version, std::string_view field);

}  // namespace curvet
