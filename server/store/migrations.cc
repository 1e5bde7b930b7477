#include "store/migrations.h"

#include <iterator>

#include "absl/strings/str_cat.h"
#include "base/errors.h"

namespace curvet::store {
namespace {

constexpr const char* kMigrations[] = {
#include "migrations.inc"
};

}  // namespace

int64_t LatestSchemaVersion() { return std::ssize(kMigrations); }

absl::StatusOr<int64_t> ReadSchemaVersion(Connection& sql) {
  ASSIGN_OR_RETURN(const bool exists, sql.HasTable("schema_migrations"));
  if (!exists) return 0;
  int64_t version = 0;
  RETURN_IF_ERROR(sql.Query("SELECT MAX(version) FROM schema_migrations", {},
                            [&](const Row& row) { version = row.Int(0); }));
  if (version > LatestSchemaVersion()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the database has schema version ", version, ", and this program knows only ",
                     LatestSchemaVersion(), "; run a newer curvetd"));
  }
  return version;
}

absl::Status Migrate(Connection& sql) { return MigrateTo(sql, LatestSchemaVersion()); }

absl::Status MigrateTo(Connection& sql, int64_t target_version) {
  ASSIGN_OR_RETURN(int64_t version, ReadSchemaVersion(sql));
  while (version < target_version) {
    RETURN_IF_ERROR(sql.RunScript(kMigrations[version++]));
    RETURN_IF_ERROR(
        sql.Execute("INSERT INTO schema_migrations (version, apply_time) VALUES ($1, $2)",
                    {version, sql.now()}));
  }
  return absl::OkStatus();
}

}  // namespace curvet::store
