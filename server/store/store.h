#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "store/clock.h"
#include "store/config.h"
#include "store/deployment.h"
#include "store/file.h"
#include "store/mark.h"
#include "store/master_key.h"
#include "store/transaction.h"

namespace curvet::store {

class AuditChain;

std::filesystem::path SigningLogPath(const Config& config);

// A deployment's database, opened with its master key. Any thread may use it.
class Store {
 public:
  using Work = absl::FunctionRef<absl::Status(Transaction&)>;

  using FindScope = absl::FunctionRef<absl::StatusOr<Scope>(Transaction&)>;

  // Locks the data directory, sets it up if this is the first start, and migrates the schema.
  // Writes nothing if the master key is missing or wrong, the schema is too new, or a SQLite
  // database is below its mark. `set_up` adds to the transaction of a first start.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const Config& config, Work set_up);

  // As in Database: `work` may run on another thread or more than once, and may not start another
  // transaction. If it fails nothing is written, but for what Transaction::Keep has kept.
  absl::Status Read(Work work);
  absl::Status Write(const Scope& scope, Work work);
  // For a scope that only the database knows. `find` may run in an earlier transaction, so it must
  // not depend on anything that can change.
  absl::Status Write(FindScope find, Work work);

  // The same for `work` that returns an absl::StatusOr.
  template <typename Compute>
  auto ReadValue(Compute work) {
    return Run([this](Work inner) { return Read(inner); }, work);
  }
  template <typename Where, typename Compute>
  auto WriteValue(const Where& scope, Compute work) {
    return Run([&](Work inner) { return Write(scope, inner); }, work);
  }

  const Config& config() const { return config_; }
  const std::string& realm() const { return deployment_.realm; }
  const AuditChain& audit_chain() const { return *audit_chain_; }

  struct Notice {
    std::string_view subject;
    bool is_new;
  };

  // `listener` hears of each change under the topic, perhaps twice: before Write returns if it was
  // made here, and otherwise at the next Refresh. Add listeners before other threads use the store.
  void OnChange(Topic topic, std::function<void(const Notice&)> listener);

  // `follow_up` adds to each write whose work has succeeded and audited something, within the same
  // scope. Set it before other threads use the store.
  using FollowUp = std::function<absl::Status(Transaction&, std::span<const Change>)>;
  void AfterChanges(FollowUp follow_up) { follow_up_ = std::move(follow_up); }

  // Catches up with the audit table and the database's clock. Call it several times a second.
  absl::Status Refresh();

  // The database's clock, for those who answer from a cache. It reads nothing while the last
  // Refresh is within limits.database_grace; after that it fails unless a new one succeeds.
  absl::StatusOr<absl::Time> CachedNow();

  // That long ago, for deleting what is older. While the clock is in doubt, nothing is older.
  absl::StatusOr<absl::Time> TimeBefore(std::chrono::seconds age);

  // Deletes rows that have expired, a few at a time. See Expiry.
  absl::Status Sweep();

  // Syncs the mark, keeps the stored times right, and checkpoints if the database is idle or a
  // secret has been deleted. One thread calls it, about once a second.
  absl::Status Tend();

  // Stores how far the audit chain has come. Tend does so too; call it at a stop.
  absl::Status SaveAuditHead();

 private:
  Store(File directory_lock, std::unique_ptr<Database> database, const Config& config);

  template <typename Compute, typename Result = std::invoke_result_t<Compute, Transaction&>>
  static Result Run(absl::FunctionRef<absl::Status(Work)> transact, Compute& work) {
    Result result;
    absl::Status status = transact([&](Transaction& tx) {
      result = work(tx);
      return result.status();
    });
    if (!status.ok()) return status;
    return result;
  }

  absl::Status Enter(Connection& sql, Work work);
  absl::Status StartForTheFirstTime(const MasterKeySource& source, Work set_up);
  absl::Status Resume(const MasterKeySource& source, int64_t schema_version);
  absl::Status OpenAuditChain(std::string_view master_key, bool is_current);
  absl::Status BeginServing();
  absl::Status CheckNothingLost(Connection& sql) const;
  absl::Status FollowOtherReplicas(Connection& sql, Position& position);
  absl::Status CheckpointIfDue();
  void Announce(const Change& change) const;

  const File directory_lock_;
  const std::unique_ptr<Database> database_;
  const Config config_;
  const bool shared_;  // with other replicas
  Deployment deployment_;
  std::atomic<int64_t> oldest_keyring_version_ = 0;  // that has not been deleted
  std::shared_ptr<AuditChain> audit_chain_;
  std::atomic<int64_t> saved_head_ = 0;
  Clock clock_;
  std::unique_ptr<Mark> mark_;  // null until the database is known to be current
  std::vector<std::pair<Topic, std::function<void(const Notice&)>>> listeners_;
  FollowUp follow_up_;

  std::atomic<bool> written_ = false;  // since the last Tend
  std::atomic<bool> scrub_ = false;    // the same
  bool log_has_changes_ = true;

  std::mutex refresh_mutex_;
  int64_t last_sequence_ = 0;
  absl::Time last_change_time_ = kNever;  // of that audit entry, once it has been read
  std::atomic<std::chrono::steady_clock::time_point> refreshed_at_;
  std::atomic<int64_t> clock_lead_ms_ = 0;  // of the database's clock over the monotonic one
};

}  // namespace curvet::store
