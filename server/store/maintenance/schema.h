// Any table, as plain values. Its shape comes from the migrations, so none can be overlooked.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "store/bulk.h"
#include "store/table_spec.h"

namespace curvet::store {

struct Column {
  enum Type { kInteger, kText, kBytes };

  std::string name;
  Type type = kInteger;
};

struct Reference {
  std::string column;
  std::string parent_table;
  std::string parent_column;
};

struct Table {
  std::string name;
  std::vector<Column> columns;
  std::vector<size_t> primary_key;  // places in `columns`
  std::vector<Reference> references;
  const TableSpec* spec = nullptr;  // only in LatestTables

  std::optional<size_t> Place(std::string_view column) const;
};

// NULL is std::monostate. Only integer columns allow it.
using Value = std::variant<std::monostate, int64_t, std::string>;
using Values = std::vector<Value>;  // one for each column

// The tables of a schema version but for schema_migrations, each after those that it refers to.
absl::StatusOr<std::vector<Table>> TablesOf(int64_t schema_version);

// Those of the latest version, with their specs. Fails if one has no spec, or does not fit it.
absl::StatusOr<std::span<const Table>> LatestTables();
absl::Status AttachSpecs(std::span<Table> tables, std::span<const TableSpec> specs);

struct Filter {
  std::string condition = "TRUE";  // SQL
  std::vector<Param> params{};
};

// Up to `limit` rows in the order of their primary key, from the first or from after `last`.
absl::StatusOr<std::vector<Values>> ReadPage(Connection& sql, const Table& table,
                                             const Filter& filter, const Values& last,
                                             size_t limit);

// Visits every row, holding few at a time. `visit` may use `sql`.
absl::Status ScanRows(Connection& sql, const Table& table,
                      absl::FunctionRef<absl::Status(const Values&)> visit);

// Deletes up to `limit` rows that have expired by `now`, and returns how many.
absl::StatusOr<int64_t> DeleteExpiredRows(Connection& sql, const Table& table, absl::Time now,
                                          int64_t limit);

// On PostgreSQL, many rows share a round trip.
absl::Status InsertRows(Connection& sql, const Table& table, std::span<const Values> rows);

absl::Status UpdateRow(Connection& sql, const Table& table, const Values& row);

// The one value of a query that was built at run time.
absl::StatusOr<int64_t> SelectNumber(Connection& sql, std::string query);

}  // namespace curvet::store
