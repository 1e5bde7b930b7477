#include "rpc/module.h"

#include "base/log.h"
#include "store/audit.h"

namespace curvet {

Host::~Host() {
  running_.clear();
  while (!objects_.empty()) objects_.pop_back();
  store_.SaveAuditHead().IgnoreError();  // The next start reads on from the head before.
}

void Host::Every(std::chrono::milliseconds pause, const char* failure,
                 std::function<absl::Status()> task) {
  tasks_.emplace_back(pause, [failure, task = std::move(task), failing = false]() mutable {
    const absl::Status status = task();
    if (!status.ok() && !failing) LogError(failure, {{"error", std::string(status.message())}});
    failing = !status.ok();
  });
}

void Host::Start() {
  using namespace std::chrono_literals;
  Every(250ms, "cannot read the database", [this] { return store_.Refresh(); });
  Every(1s, "cannot tend the database", [this] { return store_.Tend(); });
  Every(std::min(10s, store_.config().flow_lifetime), "cannot delete expired rows",
        [this] { return store_.Sweep(); });
  const store::Config& config = store_.config();
  if (config.audit_retention != kForEver) {
    Every(std::min<std::chrono::seconds>(10min, config.audit_retention),
          "cannot prune the audit log", [this] { return PruneAudit(store_); });
  }
  Gauge("curvet_disk_free_bytes", "Free space on the volume of data_dir.", [&config] {
    std::error_code error;
    return std::filesystem::space(config.data_dir, error).available;
  });
  if (config.database.empty()) {
    Gauge("curvet_database_bytes", "The size of the SQLite database and its log.", [&config] {
      return store::SizeOfFile(config.data_dir + "/curvet.db") +
             store::SizeOfFile(config.data_dir + "/curvet.db-wal");
    });
  }
  for (const auto& [pause, task] : tasks_) running_.emplace_back(pause, task);
}

void Host::Measure() const {
  for (const auto& [record, read] : gauges_) record(read());
}

absl::Status Host::CheckReady() const {
  RETURN_IF_ERROR(store_.CachedNow().status());
  for (const auto& check : checks_) RETURN_IF_ERROR(check());
  return absl::OkStatus();
}

}  // namespace curvet
