#pragma once

#include <memory>
#include <string>
#include <vector>

#include "store/sql.h"

namespace curvet::store {

enum class Pace {
  kServing,  // a statement, or a pause between two, is cut off after seconds
  kBulk,     // neither is: for work on a whole database, during which no replica waits for a lock
};

// Opens a database that any number of processes share. They write one at a time, under a lock that
// PostgreSQL holds, and writes that arrive during a commit share the next one.
//
// Once PostgreSQL is found unreachable, transactions fail at once until it is back.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url,
                                                       Pace pace = Pace::kServing,
                                                       size_t connections = 2);

// The addresses from which another curvetd is connected that has not joined with this version.
absl::StatusOr<std::vector<std::string>> ListReplicasWithout(Connection& sql,
                                                             int64_t keyring_version);

}  // namespace curvet::store
