// Statements for many rows, which on PostgreSQL would otherwise be a round trip each.
#pragma once

#include <string>
#include <string_view>

#include "store/sql.h"

namespace curvet::store {

// A connection knows a statement by its address, so one that is put together at run time must stay
// where it is for good.
const char* Intern(std::string statement);

// Calls `run` with parts of `values`, which holds rows of `width` (at most 31), after `fixed`. Each
// statement is `before`, the placeholders of the part's rows as "($2, $3), ($4, $5)", and `after`.
absl::Status InParts(const Connection& sql, std::string_view before, std::string_view after,
                     Params fixed, Params values, size_t width,
                     absl::FunctionRef<absl::Status(const char* statement, Params)> run);

}  // namespace curvet::store
