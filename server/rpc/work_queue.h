#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "base/metrics.h"
#include "rpc/settings.h"

namespace curvet {

// A bounded queue whose owners take turns, and its threads. One starts at once, and the others when
// they are needed.
class WorkQueue {
 public:
  struct Shape {
    const char* name;
    size_t threads;
    size_t threads_per_owner;  // fewer, so that one owner's long calls make nobody else wait
    int niceness = 0;          // added to the process's
  };

  // Called once: with OK on one of the queue's threads, or on any thread with why it is refused.
  using Work = std::function<void(absl::Status)>;

  WorkQueue(Shape shape, const RpcSettings& limits, Metrics& metrics);
  ~WorkQueue() { Stop(); }

  // `bytes` is the memory that `work` holds while it waits. A full queue refuses the newest work of
  // the owner that holds most, with RESOURCE_EXHAUSTED (QUEUE_FULL).
  void Push(size_t owner, size_t bytes, Work work);

  // Returns once everything that was pushed has run. Later work is refused with Stopping().
  void Stop();

 private:
  struct Item {
    size_t bytes;
    Work work;
  };
  struct Owner {
    std::deque<Item> items;
    size_t bytes = 0;
    size_t running = 0;
    bool in_line = false;
  };

  void Settle(size_t id, Owner& owner);
  Work Take(Owner& owner, bool newest);
  Work TakeFromGreediest(bool by_count, size_t newcomer);
  void StartThreadIfNeeded();
  void Run();

  const Shape shape_;
  const RpcSettings& limits_;
  const Metrics::Recorder record_depth_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::unordered_map<size_t, Owner> owners_;  // with work that waits or runs
  std::list<size_t> line_;                    // those that may start some, in turn
  size_t count_ = 0;
  size_t bytes_ = 0;
  size_t idle_threads_ = 1;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

// UNAVAILABLE (STOPPING).
absl::Status Stopping();

}  // namespace curvet
