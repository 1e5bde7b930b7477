#pragma once

#include <filesystem>
#include <memory>

#include "store/sql.h"

namespace curvet::store {

// Opens or creates a database that no other process uses. An existing file is not changed before
// the first Write. Writes that arrive during a commit share the next one, and so its disk sync.
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::filesystem::path& path);

// For a directory that this process cannot write to. Unless a server is using it, none may start.
absl::StatusOr<std::unique_ptr<Database>> OpenSqliteReadOnly(const std::filesystem::path& path,
                                                             bool is_in_use);

// Reads the file as it lies, which during a checkpoint may be malformed.
absl::StatusOr<std::unique_ptr<Connection>> OpenSqliteWithoutLog(const std::filesystem::path& path);

}  // namespace curvet::store
