#include "store/maintenance/target.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/errors.h"
#include "store/audit_chain.h"
#include "store/mark.h"
#include "store/master_key.h"
#include "store/migrations.h"
#include "store/postgres.h"
#include "store/sqlite.h"

namespace curvet::store {

namespace fs = std::filesystem;

absl::StatusOr<Target> Target::Open(const Config& config, Access access) {
  Target target(config);
  if (access == Access::kCreate) RETURN_IF_ERROR(CreatePrivateDirectory(config.data_dir));
  if (!config.database.empty()) {
    const bool bulk = access == Access::kRead || access == Access::kCreate;
    ASSIGN_OR_RETURN(target.database_,
                     OpenPostgres(config.database, bulk ? Pace::kBulk : Pace::kServing));
    return target;
  }
  const fs::path path = fs::path(config.data_dir) / "curvet.db";
  std::error_code error;
  const bool missing = SizeOfFile(path) == 0;
  if (missing && access != Access::kCreate) {
    return absl::FailedPreconditionError("there is no database at " + path.string() +
                                         "; give the server's --config, --data-dir or --database");
  }
  const bool read_only = access == Access::kRead && (::access(path.c_str(), W_OK) != 0 ||
                                                     ::access(config.data_dir.c_str(), W_OK) != 0);
  if (access != Access::kRead || read_only) {
    ASSIGN_OR_RETURN(File directory, File::Open(config.data_dir, O_RDONLY | O_DIRECTORY));
    const absl::Status locked = directory.Lock();
    if (locked.ok()) target.directory_lock_.emplace(std::move(directory));
    if (!read_only) RETURN_IF_ERROR(locked);
  }
  if (missing) {
    // SQLite would delete it, and it may hold the last changes of the database that was lost.
    if (fs::exists(path.string() + "-wal", error)) {
      return absl::FailedPreconditionError("first move " + path.string() + "-wal away");
    }
    RETURN_IF_ERROR(File::Open(path, O_RDWR | O_CREAT).status());  // for its mode
  }
  ASSIGN_OR_RETURN(target.database_, read_only ? OpenSqliteReadOnly(path, !target.directory_lock_)
                                               : OpenSqlite(path));
  RETURN_IF_ERROR(target.Read([&](Connection& sql) -> absl::Status {
    RETURN_IF_ERROR(CheckFileFitsLog(config, sql));
    if (access != Access::kWrite) return absl::OkStatus();
    ASSIGN_OR_RETURN(const int64_t version, ReadSchemaVersion(sql));
    ASSIGN_OR_RETURN(const Position position, version == 0 ? Position() : ReadPosition(sql));
    return CheckReaches(config, position, ReadMark(config));
  }));
  return target;
}

absl::Status Target::WriteAndMark(Database::Work work) const {
  Position position;
  RETURN_IF_ERROR(Write([&](Connection& sql) -> absl::Status {
    RETURN_IF_ERROR(work(sql));
    ASSIGN_OR_RETURN(position, ReadPosition(sql));
    return absl::OkStatus();
  }));
  // The change has been made, so this cannot fail the command. The next start sets the mark too.
  if (directory_lock_) Mark::Set(config_, position).status().IgnoreError();
  return absl::OkStatus();
}

absl::StatusOr<std::string> Target::WrappedMasterKey() const {
  std::string wrapped;
  RETURN_IF_ERROR(Read([&](Connection& sql) -> absl::Status {
    ASSIGN_OR_RETURN(wrapped, ReadWrappedMasterKey(sql));
    return absl::OkStatus();
  }));
  return wrapped;
}

absl::StatusOr<Secret> MasterKey(const Config& config) {
  ASSIGN_OR_RETURN(const auto source, MasterKeyOf(config));
  return RequireMasterKey(*source, [&]() -> absl::StatusOr<std::string> {
    ASSIGN_OR_RETURN(const Target target, Target::Open(config, Target::Access::kRead));
    return target.WrappedMasterKey();
  });
}

absl::StatusOr<Deployment> Unlock(Connection& sql, std::string_view master_key) {
  ASSIGN_OR_RETURN(const int64_t version, ReadSchemaVersion(sql));
  if (version == 0) return absl::FailedPreconditionError("the database holds no deployment");
  return LoadDeployment(sql, master_key);
}

absl::StatusOr<Deployment> UnlockAndMigrate(Connection& sql, std::string_view master_key) {
  ASSIGN_OR_RETURN(Deployment deployment, Unlock(sql, master_key));
  RETURN_IF_ERROR(Migrate(sql));
  RETURN_IF_ERROR(AuditChain::Begin(sql, deployment));
  return deployment;
}

}  // namespace curvet::store
