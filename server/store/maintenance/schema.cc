#include "store/maintenance/schema.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "store/keyring.h"
#include "store/migrations.h"
#include "store/sqlite.h"

namespace curvet::store {
namespace {

constexpr size_t kPageRows = 1000;

std::vector<size_t> AllColumns(const Table& table) {
  std::vector<size_t> places(table.columns.size());
  std::iota(places.begin(), places.end(), 0);
  return places;
}

std::string NamesOf(const Table& table, const std::vector<size_t>& places) {
  return absl::StrJoin(places, ", ", [&](std::string* out, size_t place) {
    absl::StrAppend(out, "\"", table.columns[place].name, "\"");
  });
}

std::string Placeholders(size_t count, size_t before = 0) {
  std::string text = absl::StrCat("$", before + 1);
  for (size_t i = 2; i <= count; ++i) absl::StrAppend(&text, ", $", before + i);
  return text;
}

std::vector<Param> ParamsOf(const Table& table, const std::vector<size_t>& places,
                            const Values& row) {
  std::vector<Param> params;
  for (const size_t place : places) {
    if (const auto* number = std::get_if<int64_t>(&row[place])) {
      params.emplace_back(*number);
    } else if (const auto* bytes = std::get_if<std::string>(&row[place])) {
      const bool is_text = table.columns[place].type == Column::kText;
      params.push_back(is_text ? Param(std::string_view(*bytes)) : Param(Blob{*bytes}));
    } else {
      params.emplace_back(kNever);
    }
  }
  return params;
}

Values ValuesOf(const Table& table, const Row& row) {
  Values values(table.columns.size());
  for (int i = 0; i < std::ssize(values); ++i) {
    if (table.columns[i].type != Column::kInteger) {
      values[i] = row.String(i);
    } else if (!row.IsNull(i)) {
      values[i] = row.Int(i);
    }
  }
  return values;
}

Column ParseColumn(const Row& row) {
  const std::string type = row.String(1);
  if (type == "BIGINT") return {row.String(0), Column::kInteger};
  return {row.String(0), type == "TEXT" ? Column::kText : Column::kBytes};
}

absl::StatusOr<Table> Describe(Connection& model, const std::string& name) {
  Table table;
  table.name = name;
  ASSIGN_OR_RETURN(
      table.columns,
      model.All("SELECT name, type FROM pragma_table_info($1) ORDER BY cid", {name}, ParseColumn));
  ASSIGN_OR_RETURN(table.primary_key,
                   model.All("SELECT cid FROM pragma_table_info($1) WHERE pk > 0 ORDER BY pk",
                             {name}, [](const Row& row) -> size_t { return row.Int(0); }));
  ASSIGN_OR_RETURN(table.references,
                   model.All(R"(SELECT "from", "table", "to" FROM pragma_foreign_key_list($1))",
                             {name}, [](const Row& row) {
                               return Reference{row.String(0), row.String(1), row.String(2)};
                             }));
  return table;
}

// What the table's spec gets wrong, or null.
const char* MisfitOf(const Table& table, const TableSpec& spec) {
  const auto has = [&](const char* column) { return table.Place(column).has_value(); };
  const bool held = spec.after_restore.kind == AfterRestore::kHeld;
  if (has("tag") != (spec.protection.tagged != nullptr) ||
      has("sealed") != (spec.protection.sealed != nullptr)) {
    return "must list fields for just those of `tag` and `sealed` that are columns";
  }
  if (spec.expiry.kind != Expiry::kNever && !has("expire_time"))
    return "sweeps it without an `expire_time`";
  if (!std::ranges::all_of(spec.expiry.bounds, has, &TimeBound::column))
    return "bounds a column that it lacks";
  if (held && !has("epoch")) return "holds it without an `epoch`";
  if (held && has("user_id") && spec.after_new_password.empty())
    return "needs an `after_new_password`";
  if (spec.required_step != nullptr && !has("user_id"))
    return "requires a step without a `user_id`";
  return nullptr;
}

}  // namespace

absl::StatusOr<std::vector<Table>> TablesOf(int64_t schema_version) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> memory, OpenSqlite(":memory:"));
  std::vector<Table> tables;
  RETURN_IF_ERROR(memory->Write([&](Connection& model) -> absl::Status {
    RETURN_IF_ERROR(MigrateTo(model, schema_version));
    ASSIGN_OR_RETURN(const std::vector<std::string> names,
                     model.All("SELECT name FROM sqlite_schema WHERE type = 'table' AND "
                               "name <> 'schema_migrations' ORDER BY rowid",
                               {}, [](const Row& row) { return row.String(0); }));
    for (const std::string& name : names) {
      ASSIGN_OR_RETURN(tables.emplace_back(), Describe(model, name));
    }
    return absl::OkStatus();
  }));
  return tables;
}

absl::Status AttachSpecs(std::span<Table> tables, std::span<const TableSpec> specs) {
  for (Table& table : tables) {
    const auto spec = std::ranges::find(specs, table.name, &TableSpec::name);
    const char* fault =
        spec == specs.end() ? "is not in server/store/specs" : MisfitOf(table, *spec);
    if (fault != nullptr)
      return absl::InternalError("the spec of the table " + table.name + " " + fault);
    table.spec = &*spec;
  }
  if (specs.size() == tables.size()) return absl::OkStatus();
  return absl::InternalError("a spec is repeated, or has no table");
}

absl::StatusOr<std::span<const Table>> LatestTables() {
  static const auto tables = []() -> absl::StatusOr<std::vector<Table>> {
    ASSIGN_OR_RETURN(std::vector<Table> described, TablesOf(LatestSchemaVersion()));
    RETURN_IF_ERROR(AttachSpecs(described, TableSpecs()));
    return described;
  }();
  RETURN_IF_ERROR(tables.status());
  return *tables;
}

std::optional<size_t> Table::Place(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

absl::StatusOr<std::vector<Values>> ReadPage(Connection& sql, const Table& table,
                                             const Filter& filter, const Values& last,
                                             size_t limit) {
  const std::string key = NamesOf(table, table.primary_key);
  std::string select = absl::StrCat("SELECT ", NamesOf(table, AllColumns(table)), " FROM ",
                                    table.name, " WHERE ", filter.condition);
  std::vector<Param> params = filter.params;
  if (!last.empty()) {
    absl::StrAppend(&select, " AND (", key, ") > (",
                    Placeholders(table.primary_key.size(), params.size()), ")");
    std::ranges::copy(ParamsOf(table, table.primary_key, last), std::back_inserter(params));
  }
  absl::StrAppend(&select, " ORDER BY ", key, " LIMIT ", limit);
  std::vector<Values> page;
  RETURN_IF_ERROR(sql.Query(Intern(select), params,
                            [&](const Row& row) { page.push_back(ValuesOf(table, row)); }));
  // SQLite lets an edit put a key of the wrong type, which sorts apart, in any column.
  if (!page.empty() && page.back() == last) return CorruptRow(table.name);
  return page;
}

absl::Status ScanRows(Connection& sql, const Table& table,
                      absl::FunctionRef<absl::Status(const Values&)> visit) {
  for (Values last;;) {
    ASSIGN_OR_RETURN(std::vector<Values> page, ReadPage(sql, table, {}, last, kPageRows));
    for (const Values& row : page) RETURN_IF_ERROR(visit(row));
    if (page.size() < kPageRows) return absl::OkStatus();
    last = std::move(page.back());
  }
}

absl::Status UpdateRow(Connection& sql, const Table& table, const Values& row) {
  std::vector<size_t> others = AllColumns(table);
  std::erase_if(others, [&](size_t place) { return std::ranges::count(table.primary_key, place); });
  std::vector<Param> params = ParamsOf(table, others, row);
  std::ranges::copy(ParamsOf(table, table.primary_key, row), std::back_inserter(params));
  const std::string update =
      absl::StrCat("UPDATE ", table.name, " SET (", NamesOf(table, others), ") = (",
                   Placeholders(others.size()), ") WHERE (", NamesOf(table, table.primary_key),
                   ") = (", Placeholders(table.primary_key.size(), others.size()), ")");
  return sql.Query(Intern(update), params, [](const Row&) {});
}

absl::StatusOr<int64_t> DeleteExpiredRows(Connection& sql, const Table& table, absl::Time now,
                                          int64_t limit) {
  const std::string key = NamesOf(table, table.primary_key);
  const char* remove = Intern(absl::StrCat(
      "DELETE FROM ", table.name, " WHERE (", key, ") IN (SELECT ", key, " FROM ", table.name,
      " WHERE expire_time <= $1 ORDER BY expire_time LIMIT $2) RETURNING 1"));
  int64_t deleted = 0;
  RETURN_IF_ERROR(sql.Query(remove, {now, limit}, [&](const Row&) { ++deleted; }));
  return deleted;
}

absl::Status InsertRows(Connection& sql, const Table& table, std::span<const Values> rows) {
  const std::vector<size_t> all = AllColumns(table);
  std::vector<Param> values;
  for (const Values& row : rows)
    std::ranges::copy(ParamsOf(table, all, row), std::back_inserter(values));
  return InParts(
      sql, absl::StrCat("INSERT INTO ", table.name, " (", NamesOf(table, all), ") VALUES "), "", {},
      values, all.size(),
      [&](const char* statement, Params params) { return sql.Execute(statement, params); });
}

absl::StatusOr<int64_t> SelectNumber(Connection& sql, std::string query) {
  int64_t number = 0;
  RETURN_IF_ERROR(
      sql.Query(Intern(std::move(query)), {}, [&](const Row& row) { number = row.Int(0); }));
  return number;
}

}  // namespace curvet::store
