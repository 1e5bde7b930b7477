#pragma once

#include <memory>
#include <string>

#include "store/sql.h"

namespace curvet::store {

// Opens a database that any number of processes share. They write one at a time, under a lock that
// PostgreSQL holds, and writes that arrive during a commit share the next one.
//
// Once PostgreSQL is found unreachable, transactions fail at once until it is back.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url);

}  // namespace curvet::store
