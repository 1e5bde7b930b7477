#include "store/maintenance/move.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/log.h"
#include "store/audit.h"
#include "store/maintenance/schema.h"
#include "store/migrations.h"
#include "store/postgres_connection.h"
#include "store/store.h"

namespace curvet::store {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBatchRows = 1000;

absl::Status CopyTable(Connection& source, Connection& target, const Table& table) {
  std::vector<Values> batch;
  int64_t rows = 0;
  absl::Status status = ScanRows(source, table, [&](const Values& row) {
    ++rows;
    batch.push_back(row);
    if (batch.size() < kBatchRows) return absl::OkStatus();
    return InsertRows(target, table, std::exchange(batch, {}));
  });
  if (status.ok()) status = InsertRows(target, table, batch);
  if (!status.ok()) {
    return absl::AbortedError("cannot copy " + table.name + ": " + std::string(status.message()));
  }
  LogInfo("copied a table", {{"table", table.name}, {"rows", std::to_string(rows)}});
  return absl::OkStatus();
}

absl::Status CopyAll(Connection& source, Connection& target) {
  ASSIGN_OR_RETURN(const int64_t version, ReadSchemaVersion(target));
  if (version != 0) {
    return absl::FailedPreconditionError(
        "the PostgreSQL database already holds a deployment; give an empty one");
  }
  RETURN_IF_ERROR(Migrate(target));
  ASSIGN_OR_RETURN(const std::span<const Table> tables, LatestTables());
  for (const Table& table : tables) RETURN_IF_ERROR(CopyTable(source, target, table));

  ASSIGN_OR_RETURN(const std::vector<std::string> names,
                   source.All("SELECT name FROM sqlite_schema WHERE type = 'table' AND "
                              "name <> 'schema_migrations' ORDER BY rowid",
                              {}, [](const Row& row) { return row.String(0); }));
  for (const std::string& name : names) {
    if (std::ranges::find(tables, name, &Table::name) != tables.end()) continue;
    LogWarning("leaving a table that is not curvet's", {{"table", name}});
  }
  return absl::OkStatus();
}

absl::Status Retire(const fs::path& path) {
  ASSIGN_OR_RETURN(const File directory, File::Open(path.parent_path(), O_RDONLY | O_DIRECTORY));
  RETURN_IF_ERROR(directory.Lock());
  for (const char* suffix : {"", "-wal", "-shm"}) {
    std::error_code error;
    fs::rename(path.string() + suffix, path.string() + ".moved" + suffix, error);
    if (error && error != std::errc::no_such_file_or_directory) {
      return absl::InternalError(error.message());
    }
  }
  return directory.Sync();
}

}  // namespace

absl::Status MoveToPostgres(const Config& config) {
  if (config.database.empty()) {
    return absl::InvalidArgumentError("give the database to move to: --database postgresql://...");
  }
  const fs::path path = fs::path(config.data_dir) / "curvet.db";
  std::error_code error;
  if (fs::file_size(path, error) == 0 || error) {
    return absl::FailedPreconditionError("there is no database to move at " + path.string());
  }
  ASSIGN_OR_RETURN(const auto target, PostgresConnection::Open(config.database, Pace::kBulk));

  Config local = config;
  local.database.clear();
  const auto refuse = [](Transaction&) {
    return absl::FailedPreconditionError("the database holds no deployment");
  };
  ASSIGN_OR_RETURN(std::unique_ptr<Store> source, Store::Open(local, refuse));
  RETURN_IF_ERROR(target->Begin(PostgresConnection::Access::kWrite));
  RETURN_IF_ERROR(target->End(source->Read([&](Transaction& tx) -> absl::Status {
    RETURN_IF_ERROR(CopyAll(tx.sql, *target));
    return AppendAudit(*target, tx.keyring,
                       {"curvetd", "deployment.move", source->realm(), "to PostgreSQL"});
  })));
  source.reset();

  if (const absl::Status status = Retire(path); !status.ok()) {
    return absl::InternalError(
        "the deployment is in PostgreSQL, but " + path.string() +
        " could not be renamed, and must not serve again: " + std::string(status.message()));
  }
  LogInfo("moved the deployment; start curvetd with this database and the same master key");
  return absl::OkStatus();
}

}  // namespace curvet::store
