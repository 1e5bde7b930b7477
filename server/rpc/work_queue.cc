#include "rpc/work_queue.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "base/errors.h"

namespace curvet {

absl::Status Stopping() {
  return Error(absl::StatusCode::kUnavailable, "STOPPING", "the server is stopping");
}

WorkQueue::WorkQueue(Shape shape, const RpcSettings& limits, Metrics& metrics)
    : shape_(shape),
      limits_(limits),
      record_depth_(metrics.Gauge("curvet_queued_calls", "Calls that wait for a thread.",
                                  {{"queue", shape.name}})) {
  threads_.emplace_back([this] { Run(); });
}

void WorkQueue::Push(size_t id, size_t bytes, Work work) {
  std::unique_lock lock(mutex_);
  if (stopping_) {
    lock.unlock();
    return work(Stopping());
  }
  Owner& owner = owners_[id];
  owner.items.push_back({bytes, std::move(work)});
  owner.bytes += bytes;
  bytes_ += bytes;
  ++count_;
  Settle(id, owner);

  const bool too_many = count_ > limits_.queued_calls;
  std::vector<Work> refused;
  if (too_many) refused.push_back(TakeFromGreediest(/*by_count=*/true, id));
  while (bytes_ > limits_.buffered_bytes) refused.push_back(TakeFromGreediest(false, id));
  record_depth_(static_cast<double>(count_));
  StartThreadIfNeeded();
  const bool can_start = !line_.empty();
  lock.unlock();

  if (can_start) wake_.notify_one();
  for (const Work& each : refused) {
    each(WithRetryDelay(Error(absl::StatusCode::kResourceExhausted, "QUEUE_FULL",
                              absl::StrCat("the ", shape_.name, " queue is full (limits.",
                                           too_many ? "queued_calls)" : "buffered_bytes)")),
                        std::chrono::seconds(1)));
  }
}

// Puts the owner in line or takes it out, and forgets one that has no work.
void WorkQueue::Settle(size_t id, Owner& owner) {
  const bool may_start = !owner.items.empty() && owner.running < shape_.threads_per_owner;
  if (may_start && !owner.in_line) line_.push_back(id);
  if (!may_start && owner.in_line) line_.remove(id);
  owner.in_line = may_start;
  if (owner.items.empty() && owner.running == 0) owners_.erase(id);
}

WorkQueue::Work WorkQueue::Take(Owner& owner, bool newest) {
  Item item = std::move(newest ? owner.items.back() : owner.items.front());
  newest ? owner.items.pop_back() : owner.items.pop_front();
  owner.bytes -= item.bytes;
  bytes_ -= item.bytes;
  --count_;
  return std::move(item.work);
}

// Among equals the newcomer loses.
WorkQueue::Work WorkQueue::TakeFromGreediest(bool by_count, size_t newcomer) {
  auto& [id, owner] = *std::ranges::max_element(owners_, {}, [&](const auto& entry) {
    return std::pair(by_count ? entry.second.items.size() : entry.second.bytes,
                     entry.first == newcomer);
  });
  Work work = Take(owner, /*newest=*/true);
  Settle(id, owner);
  return work;
}

void WorkQueue::StartThreadIfNeeded() {
  if (stopping_ || line_.size() <= idle_threads_ || threads_.size() == shape_.threads) return;
  try {
    threads_.emplace_back([this] { Run(); });
    ++idle_threads_;
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // The system allows no more. The threads that exist do the work.
  }
}

void WorkQueue::Stop() {
  {
    std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void WorkQueue::Run() {
  // On Linux each thread has a niceness of its own.
  if (shape_.niceness != 0) {
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + shape_.niceness);
  }
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !line_.empty(); });
    --idle_threads_;
    if (line_.empty()) return;  // What still waits is for the threads that its owner has.
    const size_t id = line_.front();
    line_.pop_front();
    Owner& owner = owners_.at(id);
    owner.in_line = false;
    ++owner.running;
    const Work work = Take(owner, /*newest=*/false);
    Settle(id, owner);
    record_depth_(static_cast<double>(count_));
    StartThreadIfNeeded();
    const bool can_start = !line_.empty();
    lock.unlock();
    if (can_start) wake_.notify_one();
    work(absl::OkStatus());
    lock.lock();
    --owner.running;
    Settle(id, owner);
    ++idle_threads_;
  }
}

}  // namespace curvet
