#include "programs/maintenance.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "access/admin_token.h"
#include "base/errors.h"
#include "base/log.h"
#include "store/epoch.h"
#include "store/maintenance/backup.h"
#include "store/maintenance/check.h"
#include "store/maintenance/target.h"
#include "store/mark.h"
#include "store/migrations.h"
#include "store/secret_files.h"
#include "store/stored_times.h"

namespace curvet::maintenance {

using namespace store;

namespace {

namespace fs = std::filesystem;

using Access = Target::Access;

absl::Status CheckAbsent(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(fs::symlink_status(path, error))) return absl::OkStatus();
  return absl::AlreadyExistsError(path.string() + " exists, and a backup replaces no file");
}

// A file that is written beside its place, and so is whole or absent there. Its own name is random,
// so that it is neither an operator's file nor another command's draft.
class Draft {
 public:
  explicit Draft(const fs::path& path)
      : path_(path), draft_(absl::StrCat(path.string(), ".draft-", Base64Url(RandomBytes(6)))) {}
  Draft(const Draft&) = delete;
  ~Draft() {
    if (!kept_) Discard();
  }

  absl::Status Fill(absl::FunctionRef<absl::Status(const File&)> write) const {
    Discard();  // if the transaction is being retried
    ASSIGN_OR_RETURN(const File file, File::Open(draft_, O_WRONLY | O_CREAT | O_EXCL));
    RETURN_IF_ERROR(write(file));
    return file.Sync();
  }

  absl::Status Replace() const { return Placed(rename(draft_.c_str(), path_.c_str())); }

  absl::Status Create() const {
    const int result =
        renameat2(AT_FDCWD, draft_.c_str(), AT_FDCWD, path_.c_str(), RENAME_NOREPLACE);
    if (result == 0 || errno != EINVAL) return Placed(result);
    RETURN_IF_ERROR(CheckAbsent(path_));  // NFS, for one, lacks that flag
    return Replace();
  }

  // Where the content is, for when it could not be put in its place.
  const fs::path& Keep() {
    kept_ = true;
    std::error_code error;
    return fs::exists(draft_, error) ? draft_ : path_;
  }

 private:
  absl::Status Placed(int result) const {
    const int number = errno;
    if (result != 0) return absl::ErrnoToStatus(number, "cannot write " + path_.string());
    return SyncParent(path_);
  }

  void Discard() const {
    std::error_code ignored;
    fs::remove(draft_, ignored);
  }

  const fs::path path_;
  const fs::path draft_;
  bool kept_ = false;
};

// Runs `prepare` and replaces the token "admin" in one transaction. The file is replaced after
// that.
absl::Status WithNewAdminToken(const Config& config, Access access, std::string_view master_key,
                               absl::FunctionRef<absl::StatusOr<Deployment>(Connection&)> prepare) {
  RETURN_IF_ERROR(CheckAdminTokenReplaceable(config, master_key));
  ASSIGN_OR_RETURN(const Target target, Target::Open(config, access));
  const Secret token(RandomToken("cvt_"));
  Draft draft(AdminTokenPath(config));
  RETURN_IF_ERROR(target.WriteAndMark([&](Connection& sql) -> absl::Status {
    ASSIGN_OR_RETURN(const Deployment deployment, prepare(sql));
    RETURN_IF_ERROR(draft.Fill([&](const File& file) { return file.Write(token + '\n'); }));
    Transaction tx(sql, deployment.keyring, deployment.epoch);
    return ReplaceAdminToken(tx, token);
  }));
  if (const absl::Status placed = draft.Replace(); !placed.ok()) {
    return absl::InternalError(
        absl::StrCat("the database has been changed, and the new admin token is in ",
                     draft.Keep().string(), ": ", placed.message()));
  }
  LogInfo("wrote a new admin token", {{"admin_token_file", AdminTokenPath(config).string()}});
  return absl::OkStatus();
}

// The new epoch is past the mark's too, so that any copy from before it is below the next mark.
absl::StatusOr<Deployment> EnterNextEpoch(const Config& config, Connection& sql,
                                          std::string_view master_key) {
  ASSIGN_OR_RETURN(Deployment deployment, UnlockAndMigrate(sql, master_key));
  deployment.epoch = std::max(deployment.epoch, ReadMark(config).value_or(Position()).epoch);
  RETURN_IF_ERROR(AdvanceEpoch(sql, deployment));
  RETURN_IF_ERROR(ForgetLaterRuns(sql));
  return deployment;
}

}  // namespace

absl::Status BackUp(const Config& config, const std::string& path) {
  RETURN_IF_ERROR(CheckAbsent(path));
  ASSIGN_OR_RETURN(const auto source, MasterKeyOf(config));
  ASSIGN_OR_RETURN(const Target target, Target::Open(config, Access::kRead));
  ASSIGN_OR_RETURN(const Secret master_key, target.MasterKeyFrom(*source));
  const Draft draft(path);
  int64_t rows = 0;
  RETURN_IF_ERROR(target.Read([&](Connection& sql) {
    RETURN_IF_ERROR(Unlock(sql, master_key).status());
    return draft.Fill([&](const File& file) -> absl::Status {
      ASSIGN_OR_RETURN(rows, WriteBackup(file, sql, master_key));
      return absl::OkStatus();
    });
  }));
  RETURN_IF_ERROR(draft.Create());
  LogInfo("wrote the backup", {{"file", path}, {"rows", std::to_string(rows)}});
  return absl::OkStatus();
}

absl::Status Check(const Config& config) {
  ASSIGN_OR_RETURN(const auto source, MasterKeyOf(config));
  ASSIGN_OR_RETURN(const Target target, Target::Open(config, Access::kRead));
  ASSIGN_OR_RETURN(const Secret master_key, target.MasterKeyFrom(*source));
  int64_t problems = 0;
  const auto report = [&](const std::string& table, const std::string& problem) {
    ++problems;
    LogError("found a problem", {{"table", table}, {"problem", problem}});
  };
  const absl::StatusOr<Position> mark = ReadMark(config);
  RowCounts rows;
  RETURN_IF_ERROR(target.Read([&](Connection& sql) -> absl::Status {
    ASSIGN_OR_RETURN(const Deployment deployment, Unlock(sql, master_key));
    ASSIGN_OR_RETURN(const int64_t version, ReadSchemaVersion(sql));
    if (version != LatestSchemaVersion()) {
      return absl::FailedPreconditionError("the schema is older; start this curvetd once first");
    }
    if (config.database.empty()) {
      ASSIGN_OR_RETURN(const std::vector<std::string> found, CheckSqliteFile(sql));
      for (const std::string& problem : found) report("curvet.db", problem);
    }
    ASSIGN_OR_RETURN(const Position position, ReadPosition(sql));
    if (const absl::Status current = CheckReaches(config, position, mark); !current.ok()) {
      report("progress", std::string(current.message()));
    }
    ASSIGN_OR_RETURN(rows, CheckRows(sql, deployment, report));
    return absl::OkStatus();
  }));
  std::puts(nlohmann::json::object({{"problems", problems}, {"rows", rows}}).dump().c_str());
  if (problems == 0) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("problems found: ", problems));
}

absl::Status Restore(const Config& config, const std::string& path) {
  ASSIGN_OR_RETURN(const auto source, MasterKeyOf(config));
  Secret master_key;
  const auto find_key = [&](const std::string& wrapped) -> absl::StatusOr<Secret> {
    ASSIGN_OR_RETURN(master_key, RequireMasterKey(*source, [&] { return wrapped; }));
    return master_key;
  };
  ASSIGN_OR_RETURN(const BackupReader backup, BackupReader::Open(path, find_key));
  int64_t rows = 0;
  RETURN_IF_ERROR(WithNewAdminToken(
      config, Access::kCreate, master_key, [&](Connection& sql) -> absl::StatusOr<Deployment> {
        ASSIGN_OR_RETURN(const int64_t version, ReadSchemaVersion(sql));
        if (version != 0) {
          return absl::FailedPreconditionError(
              "the database already holds a deployment, and a restore replaces none; give a new "
              "--data-dir, or an empty --database");
        }
        ASSIGN_OR_RETURN(rows, backup.LoadInto(sql));
        return EnterNextEpoch(config, sql, master_key);
      }));
  LogInfo("restored the backup; start the server, and see `curvet held --help`",
          {{"backup_time", absl::FormatTime(backup.create_time(), absl::UTCTimeZone())},
           {"rows", std::to_string(rows)}});
  return absl::OkStatus();
}

absl::Status StartNewEpoch(const Config& config) {
  ASSIGN_OR_RETURN(const Secret master_key, MasterKey(config));
  RETURN_IF_ERROR(WithNewAdminToken(config, Access::kNewEpoch, master_key, [&](Connection& sql) {
    return EnterNextEpoch(config, sql, master_key);
  }));
  LogInfo(
      "began an epoch, which holds every user, key, token and device; see `curvet held --help`");
  return absl::OkStatus();
}

absl::Status ResetAdminToken(const Config& config, bool leaked) {
  ASSIGN_OR_RETURN(const Secret master_key, MasterKey(config));
  std::string tokens;
  RETURN_IF_ERROR(WithNewAdminToken(
      config, Access::kWrite, master_key, [&](Connection& sql) -> absl::StatusOr<Deployment> {
        ASSIGN_OR_RETURN(Deployment deployment, UnlockAndMigrate(sql, master_key));
        Transaction tx(sql, deployment.keyring, deployment.epoch);
        ASSIGN_OR_RETURN(tokens, HoldApiTokens(tx, leaked));
        if (leaked) RETURN_IF_ERROR(EndAllEnrollments(sql, deployment.keyring));
        return deployment;
      }));
  std::puts(tokens.c_str());
  return absl::OkStatus();
}

}  // namespace curvet::maintenance
