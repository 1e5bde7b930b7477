// Changing the master key, and with it perhaps its source. A crash at any step leaves a database
// that one of the two keys opens.
//
// 1. The keyring gains a version, and the new key wraps them all.
// 2. Once every replica has that version, it tags the deployment's row, and so is the one to write.
// 3. Each row is sealed and tagged anew.
// 4. The older versions, which the old key could open, are deleted.
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "base/log.h"
#include "programs/maintenance.h"
#include "store/audit.h"
#include "store/maintenance/rewrite.h"
#include "store/maintenance/target.h"
#include "store/master_key.h"
#include "store/postgres.h"
#include "store/secret_files.h"

namespace curvet::maintenance {

using namespace store;

namespace {

absl::StatusOr<Secret> KeyThatOpens(const Target& target, const MasterKeySource& source) {
  ASSIGN_OR_RETURN(Secret key, target.MasterKeyFrom(source));
  const absl::Status opened =
      target.Read([&](Connection& sql) { return Unlock(sql, key).status(); });
  if (absl::IsUnauthenticated(opened)) {
    return absl::UnauthenticatedError(source.place() + " is not the master key of this database");
  }
  RETURN_IF_ERROR(opened);
  return key;
}

// A command whose flag was forgotten would pass for a file to make. Folders may have any name, but
// "cat /etc/key" is in none that exists.
absl::Status CheckNewFileName(const std::filesystem::path& path) {
  std::error_code error;
  const bool is_in_folder = std::filesystem::is_directory(path.parent_path(), error);
  const std::string name = is_in_folder ? path.filename() : path;
  if (name.find_first_of(" \t\n|;&<>$`") == std::string::npos) return absl::OkStatus();
  // It is not quoted, since a command may hold a secret.
  return absl::InvalidArgumentError(
      "the new key's file does not exist, and its name looks like a command; put --to-command "
      "before it, or choose a plain name");
}

// Step 1. The new key is durable before the commit, and the old one is never touched.
absl::StatusOr<Secret> Begin(const Config& config, const Target& target, std::string_view old_key,
                             const MasterKeySource& source, const std::string& file) {
  std::error_code error;
  const bool makes_file = !file.empty() && !std::filesystem::exists(file, error);
  if (makes_file) RETURN_IF_ERROR(CheckNewFileName(file));
  ASSIGN_OR_RETURN(const FreshMasterKey fresh, source.Establish(/*may_create=*/true));
  if (makes_file) {
    LogInfo("made a file with a new master key; keep a copy of it",
            {{"file", std::filesystem::absolute(file, error).string()}});
  }
  // Under the same HSM key, whoever can write to the database could put the old master key back.
  if (fresh.wrapped.empty() ? curvet_equal(fresh.key.data(), old_key.data(), old_key.size())
                            : KeyThatOpens(target, source).ok()) {
    return absl::InvalidArgumentError(
        source.place() +
        " gives the master key that is in use, so this rotation may be done already; if it was cut "
        "short, or on PostgreSQL, run `curvetd finish-rotation`");
  }
  RETURN_IF_ERROR(CheckNotAdminToken(config, fresh.key));
  RETURN_IF_ERROR(target.WriteAndMark([&](Connection& sql) -> absl::Status {
    ASSIGN_OR_RETURN(const Deployment deployment, UnlockAndMigrate(sql, old_key));
    RETURN_IF_ERROR(ExtendKeyring(sql, old_key, fresh));
    return AppendAudit(sql, deployment.keyring, {"curvetd", "master_key.rotate", "", ""});
  }));
  return fresh.key;
}

absl::StatusOr<Deployment> WriteWithNewestVersion(const Config& config, Connection& sql,
                                                  std::string_view master_key) {
  ASSIGN_OR_RETURN(Deployment deployment, UnlockAndMigrate(sql, master_key));
  if (deployment.keyring.newest() == deployment.whole_keyring.newest()) return deployment;
  if (!config.database.empty()) {
    ASSIGN_OR_RETURN(const std::vector<std::string> behind,
                     ListReplicasWithout(sql, deployment.whole_keyring.newest()));
    if (!behind.empty()) {
      return absl::FailedPreconditionError(
          absl::StrCat("a curvetd still runs on the old master key, connected from ",
                       absl::StrJoin(behind, ", "), "; restart each replica with the new one"));
    }
  }
  deployment.keyring = deployment.whole_keyring;
  RETURN_IF_ERROR(SaveDeployment(sql, deployment));
  RETURN_IF_ERROR(AppendAudit(sql, deployment.keyring, {"curvetd", "master_key.reseal", "", ""}));
  return deployment;
}

absl::Status Finish(const Config& config, const Target& target, std::string_view master_key) {
  Deployment deployment;
  RETURN_IF_ERROR(target.WriteAndMark([&](Connection& sql) -> absl::Status {
    ASSIGN_OR_RETURN(deployment, WriteWithNewestVersion(config, sql, master_key));
    return absl::OkStatus();
  }));
  const Keyring& keyring = deployment.keyring;
  if (keyring.newest() == 1) {
    return absl::FailedPreconditionError("no rotation has begun; run `curvetd rotate-master-key`");
  }
  if (keyring.oldest() == keyring.newest()) return absl::OkStatus();

  const auto write = [&](absl::FunctionRef<absl::Status(Transaction&)> work) {
    return target.Write([&](Connection& sql) -> absl::Status {
      ASSIGN_OR_RETURN(const Deployment current, Unlock(sql, master_key));
      Transaction tx(sql, current.keyring, current.epoch, current.user_epoch);
      return work(tx);
    });
  };
  int64_t damaged = 0;
  ASSIGN_OR_RETURN(const std::span<const Table> tables, LatestTables());
  for (const Table& table : tables) {
    if (!table.Place("tag") && !table.Place("sealed")) continue;
    ASSIGN_OR_RETURN(const int64_t left,
                     RewriteRows(write, table, {}, [](Transaction&, Values&) {}));
    damaged += left;
  }
  if (damaged != 0) {
    return absl::DataLossError(absl::StrCat(
        "only the new master key starts the server, but the old one is not yet shut out: ", damaged,
        " damaged row(s) cannot be sealed anew. With the new key, find them by `curvetd check`, "
        "mend or delete them, and run `curvetd finish-rotation`"));
  }
  return target.WriteAndMark([&](Connection& sql) {
    RETURN_IF_ERROR(DeleteKeyringVersionsBelow(sql, keyring.newest()));
    return AppendAudit(sql, keyring, {"curvetd", "master_key.finish", "", ""});
  });
}

constexpr char kFinished[] =
    "the old master key opens nothing in the database; keep it for the older backups";

}  // namespace

absl::Status RotateMasterKey(const Config& config, const Config& next) {
  ASSIGN_OR_RETURN(const auto old_source, MasterKeyOf(config));
  ASSIGN_OR_RETURN(const auto source, MasterKeyOf(next));
  ASSIGN_OR_RETURN(const Target target, Target::Open(config, Target::Access::kWrite));
  // PostgreSQL may still be at the commit of a run that was killed.
  RETURN_IF_ERROR(target.Write([](Connection&) { return absl::OkStatus(); }));
  const absl::StatusOr<Secret> old_key = KeyThatOpens(target, *old_source);
  // If only the new key opens it, this is a second run.
  const absl::StatusOr<Secret> new_key =
      old_key.ok() ? Begin(config, target, *old_key, *source, next.master_key_file)
                   : KeyThatOpens(target, *source);
  if (!new_key.ok()) return old_key.ok() ? new_key.status() : old_key.status();
  if (config.database.empty()) {
    RETURN_IF_ERROR(Finish(config, target, *new_key));
    LogInfo(kFinished, {{"master_key", source->place()}});
  } else {
    LogInfo(
        "only the new master key starts a replica. To shut out the old one, restart each replica "
        "with the new one, and then run `curvetd finish-rotation` with it",
        {{"master_key", source->place()}});
  }
  WarnOfPlainKey(config, next);
  return absl::OkStatus();
}

absl::Status FinishRotation(const Config& config) {
  ASSIGN_OR_RETURN(const Secret master_key, MasterKey(config));
  ASSIGN_OR_RETURN(const Target target, Target::Open(config, Target::Access::kWrite));
  RETURN_IF_ERROR(Finish(config, target, master_key));
  LogInfo(kFinished);
  return absl::OkStatus();
}

}  // namespace curvet::maintenance
