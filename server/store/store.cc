#include "store/store.h"

#include <fcntl.h>
#include <sodium.h>

#include <algorithm>

#include "base/alarms.h"
#include "base/errors.h"
#include "base/label.h"
#include "base/log.h"
#include "base/turn.h"
#include "store/audit_chain.h"
#include "store/epoch.h"
#include "store/maintenance/schema.h"
#include "store/migrations.h"
#include "store/postgres.h"
#include "store/secret_files.h"
#include "store/sqlite.h"
#include "store/stored_times.h"

namespace curvet::store {
namespace {

namespace fs = std::filesystem;
using std::chrono::steady_clock;

constexpr std::string_view kDefaultRealm = "curvet";
constexpr int64_t kRowsAtATime = 1000;

// The time of the last refresh, while the database is not the one that this replica started on.
constexpr steady_clock::time_point kOutdated = steady_clock::time_point::min();

// A key that one replica made up would be unknown to the others, and lost with that replica.
absl::StatusOr<FreshMasterKey> FirstMasterKey(const MasterKeySource& source, bool shared) {
  absl::StatusOr<FreshMasterKey> key = source.Establish(/*may_create=*/!shared);
  if (!shared || !absl::IsNotFound(key.status())) return key;
  return absl::FailedPreconditionError(
      "the master key " + source.place() +
      " is missing. With PostgreSQL, make one with `openssl rand -hex 32` and give it to every "
      "replica by --master-key-file");
}

int64_t Milliseconds(steady_clock::time_point time) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

// An entry that followed a lost one would never verify. Take `last_read` before the transaction.
absl::Status CheckChainHolds(Connection& sql, std::pair<int64_t, absl::Time> last_read) {
  bool holds = true;  // also if retention has deleted it
  RETURN_IF_ERROR(sql.Query(
      "SELECT sequence, create_time FROM audit WHERE sequence <= $1 ORDER BY sequence DESC LIMIT 1",
      {last_read.first},
      [&](const Row& row) { holds = std::pair(row.Int(0), row.Time(1)) == last_read; }));
  return holds ? absl::OkStatus() : Outdated();
}

// A new deployment in place of a lost one would look healthy, and have none of its keys.
absl::Status CheckNeverServed(const Config& config) {
  std::error_code error;
  if (!fs::exists(SigningLogPath(config), error) && !fs::exists(MarkPath(config), error)) {
    return absl::OkStatus();
  }
  if (!config.database.empty()) {
    return absl::FailedPreconditionError(
        config.data_dir +
        " has served before, but the PostgreSQL database is empty. Check its URL, bring a SQLite "
        "deployment over with `curvetd move-to-postgresql`, or start anew in an empty directory");
  }
  return absl::FailedPreconditionError(
      config.data_dir +
      " has served before, but its database is missing or empty. Put back curvet.db and any "
      "curvet.db-wal, give --database if it is in PostgreSQL, or start anew in an empty directory");
}

// `docker run --env-file`, for one, keeps the quotes that a shell would drop.
absl::Status CheckNoQuotes(std::string_view realm) {
  if (!IsQuoted(realm)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the realm is in quotes, which would be part of it for good; remove them");
}

absl::StatusOr<std::unique_ptr<Database>> OpenDatabase(const Config& config) {
  if (!config.database.empty())
    return OpenPostgres(config.database, Pace::kServing, config.database_connections);
  const fs::path path = fs::path(config.data_dir) / "curvet.db";
  // SQLite deletes the log of an empty database, so this cannot wait until it is open.
  if (SizeOfFile(path) == 0) RETURN_IF_ERROR(CheckNeverServed(config));
  // SQLite would make the file readable by all. Its log takes the mode of this file.
  RETURN_IF_ERROR(File::Open(path, O_RDWR | O_CREAT).status());
  absl::StatusOr<std::unique_ptr<Database>> database = OpenSqlite(path);
  if (database.ok()) return database;
  return absl::FailedPreconditionError("cannot open " + path.string() + ": " +
                                       std::string(database.status().message()));
}

}  // namespace

fs::path SigningLogPath(const Config& config) { return fs::path(config.data_dir) / "signing.log"; }

Store::Store(File directory_lock, std::unique_ptr<Database> database, const Config& config)
    : directory_lock_(std::move(directory_lock)),
      database_(std::move(database)),
      config_(config),
      shared_(!config.database.empty()),
      clock_(config.clock_hold) {}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const Config& config, Work set_up) {
  if (sodium_init() < 0) return absl::InternalError("libsodium did not start");
  RETURN_IF_ERROR(LatestTables().status());
  ASSIGN_OR_RETURN(const std::unique_ptr<MasterKeySource> source, MasterKeyOf(config));
  RETURN_IF_ERROR(CreatePrivateDirectory(config.data_dir));
  ASSIGN_OR_RETURN(File directory, File::Open(config.data_dir, O_RDONLY | O_DIRECTORY));
  RETURN_IF_ERROR(directory.Lock());
  ASSIGN_OR_RETURN(std::unique_ptr<Database> database, OpenDatabase(config));
  std::unique_ptr<Store> store(new Store(std::move(directory), std::move(database), config));

  int64_t schema_version = 0;
  RETURN_IF_ERROR(store->database_->Read([&](Connection& sql) -> absl::Status {
    ASSIGN_OR_RETURN(schema_version, ReadSchemaVersion(sql));
    if (schema_version == 0) return absl::OkStatus();
    ASSIGN_OR_RETURN(const int64_t last, LastAuditSequence(sql));
    store->last_sequence_ = std::max<int64_t>(last - 1, 0);  // Refresh reads the last entry
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(schema_version == 0 ? store->StartForTheFirstTime(*source, set_up)
                                      : store->Resume(*source, schema_version));
  RETURN_IF_ERROR(store->BeginServing());
  return store;
}

// The files are durable before the one commit that makes the database depend on them.
absl::Status Store::StartForTheFirstTime(const MasterKeySource& source, Work set_up) {
  RETURN_IF_ERROR(CheckNeverServed(config_));
  RETURN_IF_ERROR(CheckNoQuotes(config_.realm));
  const std::string_view realm = config_.realm.empty() ? kDefaultRealm : config_.realm;
  ASSIGN_OR_RETURN(const FreshMasterKey master_key, FirstMasterKey(source, shared_));

  int64_t schema_version = 0;
  RETURN_IF_ERROR(Write(Scope::Everything(), [&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(schema_version, ReadSchemaVersion(tx.sql));
    if (schema_version != 0) return absl::OkStatus();  // another replica came first
    RETURN_IF_ERROR(CheckNotAdminToken(config_, master_key.key));
    RETURN_IF_ERROR(Migrate(tx.sql));
    ASSIGN_OR_RETURN(deployment_, CreateDeployment(tx.sql, master_key, realm));
    RETURN_IF_ERROR(AuditChain::Begin(tx.sql, deployment_));
    ASSIGN_OR_RETURN(audit_chain_, AuditChain::Load(tx.sql, deployment_.keyring));
    tx.Audit({"curvetd", "deployment.create", deployment_.realm, ""});
    RETURN_IF_ERROR(set_up(tx));
    return directory_lock_.Sync();
  }));
  if (schema_version != 0) return Resume(source, schema_version);
  LogInfo("set up a new deployment; back up its master key",
          {{"master_key", source.place()}, {"admin_token_file", AdminTokenPath(config_).string()}});
  return absl::OkStatus();
}

absl::Status Store::Resume(const MasterKeySource& source, int64_t schema_version) {
  std::string wrapped;
  RETURN_IF_ERROR(database_->Read([&](Connection& sql) -> absl::Status {
    ASSIGN_OR_RETURN(wrapped, ReadWrappedMasterKey(sql));
    return absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(const Secret master_key, RequireMasterKey(source, [&] { return wrapped; }));

  Position position;
  const absl::Status loaded = database_->Read([&](Connection& sql) -> absl::Status {
    ASSIGN_OR_RETURN(deployment_, LoadDeployment(sql, master_key));
    ASSIGN_OR_RETURN(position, ReadPosition(sql));
    return CheckFileFitsLog(config_, sql);
  });
  if (absl::IsUnauthenticated(loaded)) {
    return absl::FailedPreconditionError(
        source.place() + " is not the master key of this database" +
        (wrapped.empty() ? "" : ", which an HSM wraps; give --master-key-hsm"));
  }
  RETURN_IF_ERROR(loaded);
  if (!config_.realm.empty() && config_.realm != deployment_.realm) {
    RETURN_IF_ERROR(CheckNoQuotes(config_.realm));
    return absl::FailedPreconditionError("this deployment's realm is \"" + deployment_.realm +
                                         "\", and cannot change: enrolled devices depend on it");
  }
  absl::Status current = CheckReaches(config_, position, ReadMark(config_));
  if (!current.ok()) {
    if (!shared_) return current;
    // A failover can do this, and must not stop every replica.
    Raise(Alarm::kDatabaseWentBack, "the database has lost changes",
          std::string(current.message()));
  }
  if (deployment_.whole_keyring.oldest() != deployment_.whole_keyring.newest()) {
    LogWarning("the old master key is not shut out until `curvetd finish-rotation` has run");
  }
  RETURN_IF_ERROR(OpenAuditChain(master_key, schema_version == LatestSchemaVersion()));
  return current.ok() ? current : database_->Write(RecordLoss);
}

// It migrates too, since the chain must begin in that transaction. A usual start only reads.
absl::Status Store::OpenAuditChain(std::string_view master_key, bool is_current) {
  const auto load = [&](Connection& sql) -> absl::Status {
    ASSIGN_OR_RETURN(audit_chain_, AuditChain::Load(sql, deployment_.keyring));
    return absl::OkStatus();
  };
  if (is_current && deployment_.chained) {
    if (absl::Status status = database_->Read(load); !absl::IsNotFound(status)) return status;
  }
  return database_->Write([&](Connection& sql) -> absl::Status {
    RETURN_IF_ERROR(Migrate(sql));
    ASSIGN_OR_RETURN(deployment_, LoadDeployment(sql, master_key));  // Another may have come first.
    RETURN_IF_ERROR(AuditChain::Begin(sql, deployment_));
    return load(sql);
  });
}

absl::Status Store::BeginServing() {
  database_->Join(deployment_.whole_keyring.newest());
  Position position;
  RETURN_IF_ERROR(Read([&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(const absl::Time last_run, ReadLastRun(tx));
    clock_.CompareWithLastRun(last_run, tx.now());
    ASSIGN_OR_RETURN(position, ReadPosition(tx.sql));
    return absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(mark_, Mark::Set(config_, position));
  Tend().IgnoreError();  // A full disk must not stop the start. The next call reports.
  return Refresh();
}

// A replica of an epoch that is over would admit all that is held. One that lacks the keyring's
// version in force would write rows that nothing can read once the older ones are deleted.
absl::Status Store::Enter(Connection& sql, Work work) {
  std::optional<Keyring> in_force;
  if (const std::optional<std::string_view> tag = sql.deployment_tag()) {
    absl::StatusOr<Keyring> keyring = KeyringInForce(deployment_, *tag, oldest_keyring_version_);
    if (!keyring.ok()) {
      refreshed_at_ = kOutdated;
      return Outdated();
    }
    in_force = *std::move(keyring);
  }
  const Clock::Reading now = clock_.Read(sql.now());
  Transaction tx(sql, in_force ? *in_force : deployment_.keyring, deployment_.epoch,
                 deployment_.user_epoch);
  tx.time_ = now.time;
  tx.clock_in_doubt = now.in_doubt;
  return work(tx);
}

absl::Status Store::Read(Work work) {
  RETURN_IF_ERROR(BeforeWaiting());
  if (refreshed_at_.load() == kOutdated) return Outdated();
  return database_->Read([&](Connection& sql) { return Enter(sql, work); });
}

absl::Status Store::Write(const Scope& scope, Work work) {
  RETURN_IF_ERROR(BeforeWaiting());
  if (refreshed_at_.load() == kOutdated) return Outdated();
  absl::Status refusal;
  std::vector<Change> changes;
  bool scrub = false;
  std::optional<Position> reached;
  std::optional<std::pair<int64_t, absl::Time>> in_doubt;
  if (shared_ && mark_ && refreshed_at_.load() < steady_clock::now() - std::chrono::seconds(1)) {
    in_doubt = audit_chain_->last_read();  // There has been time for a failover.
  }
  const auto write = [&](Connection& sql) {
    return Enter(sql, [&](Transaction& tx) -> absl::Status {
      const int64_t changed_before = sql.rows_changed();
      tx.scope_ = scope;
      RETURN_IF_ERROR(tx.Run(refusal, [&](Transaction&) -> absl::Status {
        RETURN_IF_ERROR(work(tx));
        return follow_up_ && !tx.changes_.empty() ? follow_up_(tx, tx.changes_) : absl::OkStatus();
      }));
      changes = std::move(tx.changes_);
      scrub = tx.scrub_;
      if (in_doubt && !changes.empty()) RETURN_IF_ERROR(CheckChainHolds(sql, *in_doubt));
      if (!changes.empty()) RETURN_IF_ERROR(AppendAudit(sql, *audit_chain_, changes, tx.now()));
      if (mark_ == nullptr || sql.rows_changed() == changed_before) return absl::OkStatus();
      ASSIGN_OR_RETURN(reached, CountCommit(sql, tx.epoch));
      return absl::OkStatus();
    });
  };
  const absl::Status status = scope.is_everything() ? database_->Write(write)
                                                    : database_->WriteWithin(scope.names(), write);
  if (status.ok() && reached) {
    mark_->Raise(*reached);
    written_ = true;
  }
  // Also after a failed commit, which may yet have taken effect.
  if (scrub) scrub_ = true;
  for (const Change& change : changes) Announce(change);
  return status.ok() ? refusal : status;
}

absl::Status Store::Write(FindScope find, Work work) {
  if (shared_) {
    ASSIGN_OR_RETURN(const Scope scope, ReadValue(find));
    return Write(scope, work);
  }
  // SQLite has one writer, and needs the scope only to check it.
  return Write(Scope::Everything(), [&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(tx.scope_, find(tx));
    return work(tx);
  });
}

void Store::OnChange(Topic topic, std::function<void(const Notice&)> listener) {
  listeners_.emplace_back(topic, std::move(listener));
}

void Store::Announce(const Change& change) const {
  for (const auto& [topic, listener] : listeners_) {
    if (topic.kind == change.kind()) listener({change.subject, change.action.ends_with(".create")});
  }
}

// After a failover that lost commits, the caches hold what the database does not, and new changes
// take sequence numbers that this replica has passed.
absl::Status Store::CheckNothingLost(Connection& sql) const {
  if (last_change_time_ == kNever) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<AuditEntry> last, ListAudit(sql, last_sequence_ - 1, 1));
  return !last.empty() && last[0].time == last_change_time_ ? absl::OkStatus() : Outdated();
}

absl::Status Store::FollowOtherReplicas(Connection& sql, Position& position) {
  ASSIGN_OR_RETURN(position, ReadPosition(sql));
  return sql.Query("SELECT MIN(version) FROM keyring WHERE version > 0", {}, [&](const Row& row) {
    oldest_keyring_version_ = std::max(oldest_keyring_version_.load(), row.Int(0));
  });
}

absl::Status Store::Refresh() {
  RETURN_IF_ERROR(BeforeWaiting());
  std::lock_guard lock(refresh_mutex_);
  const steady_clock::time_point start = steady_clock::now();
  std::vector<AuditEntry> entries;
  do {
    Position position;
    const auto last_read = audit_chain_->last_read();
    const absl::Status status = Read([&](Transaction& tx) -> absl::Status {
      // Where the clock is not believed, a token that it says has expired is still refused.
      clock_lead_ms_ =
          absl::ToUnixMillis(std::max(tx.now(), tx.sql.now())) - Milliseconds(steady_clock::now());
      if (shared_) RETURN_IF_ERROR(CheckNothingLost(tx.sql));
      if (shared_ && last_read.first > last_sequence_) {  // SaveAuditHead reads ahead.
        RETURN_IF_ERROR(CheckChainHolds(tx.sql, last_read));
      }
      ASSIGN_OR_RETURN(entries, ListAudit(tx.sql, last_sequence_, kRowsAtATime));
      return shared_ && !entries.empty() ? FollowOtherReplicas(tx.sql, position) : absl::OkStatus();
    });
    if (status == Outdated()) refreshed_at_ = kOutdated;
    RETURN_IF_ERROR(status);
    mark_->Raise(position);
    audit_chain_->Follow(entries);
    for (const AuditEntry& entry : entries) {
      Announce(entry.change);
      last_sequence_ = entry.sequence;
      last_change_time_ = entry.time;
    }
  } while (std::ssize(entries) == kRowsAtATime);
  refreshed_at_ = start;
  return absl::OkStatus();
}

absl::StatusOr<absl::Time> Store::CachedNow() {
  const steady_clock::time_point now = steady_clock::now();
  if (refreshed_at_.load() < now - config_.database_grace) RETURN_IF_ERROR(Refresh());
  return absl::FromUnixMillis(Milliseconds(now) + clock_lead_ms_);
}

absl::StatusOr<absl::Time> Store::TimeBefore(std::chrono::seconds age) {
  return ReadValue([&](Transaction& tx) -> absl::StatusOr<absl::Time> {
    return tx.clock_in_doubt ? absl::InfinitePast() : tx.now() - absl::FromChrono(age);
  });
}

absl::Status Store::Sweep() {
  ASSIGN_OR_RETURN(const std::span<const Table> tables, LatestTables());
  for (const Table& table : tables) {
    const Expiry::Kind kind = table.spec->expiry.kind;
    if (kind == Expiry::kNever) continue;
    const auto held = [&](Transaction& tx) { return tx.clock_in_doubt && kind == Expiry::kSwept; };
    // A write holds up every other, on all replicas, so look first.
    const char* find = Intern("SELECT 1 FROM " + table.name +
                              " WHERE expire_time <= $1 ORDER BY expire_time LIMIT 1");
    ASSIGN_OR_RETURN(bool more, ReadValue([&](Transaction& tx) -> absl::StatusOr<bool> {
                       return held(tx) ? false : tx.sql.Any(find, {tx.now()});
                     }));
    while (more) {
      ASSIGN_OR_RETURN(const int64_t deleted, WriteValue(Scope::Everything(), [&](Transaction& tx) {
                         return DeleteExpiredRows(tx.sql, table, tx.now(),
                                                  held(tx) ? 0 : kRowsAtATime);
                       }));
      more = deleted == kRowsAtATime;
    }
  }
  return absl::OkStatus();
}

absl::Status Store::Tend() {
  absl::Status status =
      KeepTimes([this](Work work) { return Read(work); },
                [this](Work work) { return Write(Scope::Everything(), work); }, config_);
  const int64_t head = saved_head_;
  status.Update(SaveAuditHead());
  log_has_changes_ |= saved_head_ != head;
  status.Update(mark_->Sync());
  status.Update(CheckpointIfDue());
  return status;
}

// It is no change that the mark counts: a database without it has lost nothing.
absl::Status Store::SaveAuditHead() {
  // A stop must not wait for a database that is away.
  if (refreshed_at_.load() < steady_clock::now() - std::chrono::seconds(2)) return absl::OkStatus();
  RETURN_IF_ERROR(Read([&](Transaction& tx) { return audit_chain_->CatchUp(tx.sql); }));
  const int64_t head = audit_chain_->reached().sequence;
  if (head == saved_head_) return absl::OkStatus();
  RETURN_IF_ERROR(
      database_->WriteWithin({}, [&](Connection& sql) { return audit_chain_->SaveHead(sql); }));
  saved_head_ = head;
  return absl::OkStatus();
}

absl::Status Store::CheckpointIfDue() {
  const bool idle = !written_.exchange(false);
  log_has_changes_ |= !idle;
  const bool urgent = scrub_.exchange(false);
  if (!urgent && !(idle && log_has_changes_)) return absl::OkStatus();
  const absl::StatusOr<bool> done = database_->Checkpoint();
  log_has_changes_ = !done.value_or(false);
  if (urgent && log_has_changes_) scrub_ = true;
  return done.status();
}

}  // namespace curvet::store
