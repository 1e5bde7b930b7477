#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/periodic.h"
#include "store/postgres_connection.h"

namespace curvet::store {

// A replica's sessions. Once PostgreSQL is found unreachable, Take fails at once until it is back.
class PostgresPool {
 public:
  using Session = std::unique_ptr<PostgresConnection>;

  PostgresPool(std::string url, Pace pace, size_t size, Session first);

  // Waits its turn if all are in use, or if PostgreSQL allows no more. `urgent` goes first.
  absl::StatusOr<Session> Take(bool urgent);
  // Also for one that is no longer usable.
  void Return(Session session);

  // As Database::Join.
  void Join(int64_t keyring_version);

 private:
  absl::StatusOr<Session> Connect();
  void MarkUnreachable(const std::string& cause);
  void WakeNext();
  void Tend();

  const std::string url_;
  const Pace pace_;
  const size_t size_;
  std::atomic<int64_t> keyring_version_ = 0;  // once it has joined

  std::mutex mutex_;
  std::list<std::condition_variable*> waiting_;
  std::vector<Session> idle_;
  size_t open_ = 1;  // idle or in use
  size_t connecting_ = 0;
  std::chrono::steady_clock::time_point may_grow_at_;
  std::string cause_;  // of being unreachable; empty while it is not

  Periodic tend_{std::chrono::milliseconds(200),
                 [this] { Tend(); }};  // last, so that it stops first
};

}  // namespace curvet::store
