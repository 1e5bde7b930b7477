#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "store/sql.h"

namespace curvet::store {

// Lets writes that arrive during a commit share the next one.
class WriteQueue {
 public:
  struct Member {
    Database::Work work;
    absl::Status status;
    bool done = false;
  };
  using Group = std::vector<Member*>;
  // Runs a group in one transaction, and sets each member's status. Fails if nothing was committed.
  using Commit = absl::FunctionRef<absl::Status(const Group&)>;

  // The first thread to find no commit in progress commits for all that wait.
  absl::Status Write(Database::Work work, Commit commit) {
    Member write{work, absl::OkStatus()};
    std::unique_lock lock(mutex_);
    waiting_.push_back(&write);
    committed_.wait(lock, [&] { return write.done || !committing_; });
    if (write.done) return write.status;

    const Group group = std::exchange(waiting_, {});
    committing_ = true;
    lock.unlock();
    const absl::Status status = commit(group);
    lock.lock();
    committing_ = false;
    for (Member* member : group) {
      // Even a refusal may rest on an earlier member's change, which is now lost.
      if (!status.ok()) member->status = status;
      member->done = true;
    }
    committed_.notify_all();
    return write.status;
  }

 private:
  std::mutex mutex_;
  std::condition_variable committed_;
  Group waiting_;
  bool committing_ = false;
};

}  // namespace curvet::store
