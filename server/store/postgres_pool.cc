#include "store/postgres_pool.h"

#include <algorithm>

#include "base/errors.h"
#include "base/log.h"

namespace curvet::store {

PostgresPool::PostgresPool(std::string url, Pace pace, size_t size, Session first)
    : url_(std::move(url)), pace_(pace), size_(size) {
  Return(std::move(first));
}

absl::StatusOr<PostgresPool::Session> PostgresPool::Take(bool urgent) {
  using namespace std::chrono_literals;
  using std::chrono::steady_clock;
  const steady_clock::time_point deadline = steady_clock::now() + 10s;
  const auto may_grow = [&] {
    const size_t count = open_ + connecting_;
    return count == 0 || (count < size_ && steady_clock::now() >= may_grow_at_);
  };
  std::unique_lock lock(mutex_);
  while (true) {
    std::condition_variable turn;
    const auto place = waiting_.insert(urgent ? waiting_.begin() : waiting_.end(), &turn);
    const bool in_time = turn.wait_until(lock, deadline, [&] {
      return !cause_.empty() || (place == waiting_.begin() && (!idle_.empty() || may_grow()));
    });
    waiting_.erase(place);
    WakeNext();
    if (!cause_.empty()) return PostgresUnreachable();
    if (!in_time) {
      return Error(absl::StatusCode::kUnavailable, "DATABASE_UNAVAILABLE",
                   "no connection to the database came free (limits.database_connections)");
    }
    if (!idle_.empty()) {
      Session session = std::move(idle_.back());
      idle_.pop_back();
      return session;
    }

    ++connecting_;
    lock.unlock();
    absl::StatusOr<Session> session = Connect();
    lock.lock();
    --connecting_;
    if (session.ok()) {
      ++open_;
      return session;
    }
    // While others work, it is only this one that PostgreSQL has no room for.
    const std::string cause(session.status().message());
    if (open_ == 0 && connecting_ == 0) MarkUnreachable(cause);
    if (open_ > 0 && may_grow_at_ + 1min < steady_clock::now()) {
      LogWarning("cannot open another connection to the database", {{"error", cause}});
    }
    may_grow_at_ = steady_clock::now() + 1s;
    urgent = true;  // It has waited its turn.
  }
}

void PostgresPool::Return(Session session) {
  std::lock_guard lock(mutex_);
  if (session->timed_out()) MarkUnreachable("PostgreSQL did not answer in time");
  if (session->is_reusable()) {
    idle_.push_back(std::move(session));
  } else {
    --open_;
  }
  WakeNext();
}

void PostgresPool::WakeNext() {
  if (!waiting_.empty()) waiting_.front()->notify_one();
}

void PostgresPool::Join(int64_t keyring_version) {
  keyring_version_ = keyring_version;
  std::lock_guard lock(mutex_);
  open_ -=
      std::erase_if(idle_, [&](const Session& idle) { return !idle->Join(keyring_version).ok(); });
}

absl::StatusOr<PostgresPool::Session> PostgresPool::Connect() {
  ASSIGN_OR_RETURN(Session session, PostgresConnection::Open(url_, pace_));
  if (keyring_version_ != 0) RETURN_IF_ERROR(session->Join(keyring_version_));
  return session;
}

// The caller holds the mutex.
void PostgresPool::MarkUnreachable(const std::string& cause) {
  open_ -= idle_.size();
  idle_.clear();
  if (cause != std::exchange(cause_, cause)) LogError("lost the database", {{"error", cause}});
  WakeNext();
}

void PostgresPool::Tend() {
  std::unique_lock lock(mutex_);
  for (size_t left = idle_.size(); left > 0; left--) {
    const auto found = std::ranges::find(idle_, false, &PostgresConnection::is_settled);
    if (found == idle_.end()) break;
    Session session = std::move(*found);
    idle_.erase(found);
    lock.unlock();
    session->Settle();
    Return(std::move(session));
    lock.lock();
  }
  if (cause_.empty()) return;
  // One that has come back from a call since may hold the last place that PostgreSQL has.
  open_ -= idle_.size();
  idle_.clear();
  lock.unlock();
  absl::StatusOr<Session> session = Connect();
  lock.lock();
  if (!session.ok()) return MarkUnreachable(std::string(session.status().message()));
  LogInfo("reached the database again");
  ++open_;
  idle_.push_back(*std::move(session));
  cause_.clear();
}

}  // namespace curvet::store
