// The database that a maintenance command works on.
#pragma once

#include <memory>
#include <optional>

#include "store/config.h"
#include "store/deployment.h"
#include "store/file.h"

namespace curvet::store {

class Target {
 public:
  enum class Access {
    kRead,
    kWrite,     // refuses a SQLite database that is below its mark
    kNewEpoch,  // takes one
    kCreate,    // the same, and makes it if there is none
  };

  // With SQLite, all but kRead fail while a server holds the data directory.
  static absl::StatusOr<Target> Open(const Config& config, Access access);

  absl::Status Read(Database::Work work) const { return database_->Read(work); }
  absl::Status Write(Database::Work work) const { return database_->Write(work); }
  // For a write that is audited. It also moves the mark.
  absl::Status WriteAndMark(Database::Work work) const;

  absl::StatusOr<std::string> WrappedMasterKey() const;
  absl::StatusOr<Secret> MasterKeyFrom(const MasterKeySource& source) const {
    return RequireMasterKey(source, [this] { return WrappedMasterKey(); });
  }

 private:
  explicit Target(const Config& config) : config_(config) {}

  const Config& config_;
  std::optional<File> directory_lock_;
  std::unique_ptr<Database> database_;
};

// That of the database. Call it before Target::Open.
absl::StatusOr<Secret> MasterKey(const Config& config);
absl::StatusOr<Deployment> Unlock(Connection& sql, std::string_view master_key);
absl::StatusOr<Deployment> UnlockAndMigrate(Connection& sql, std::string_view master_key);

}  // namespace curvet::store
