#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace curvet::store {

// Keeps the `capacity` values that were used last. Any thread may use it.
template <typename T>
class Cache {
 public:
  using Value = std::shared_ptr<const T>;

  explicit Cache(size_t capacity) : capacity_(capacity) {}

  // A miss calls `load`, without a lock. Neither a failure nor null is kept.
  absl::StatusOr<Value> Get(std::string_view key, absl::FunctionRef<absl::StatusOr<Value>()> load) {
    std::unique_lock lock(mutex_);
    if (const auto found = index_.find(key); found != index_.end()) {
      entries_.splice(entries_.begin(), entries_, found->second);
      return found->second->second;
    }
    const uint64_t generation = generation_;
    lock.unlock();
    absl::StatusOr<Value> value = load();
    lock.lock();
    // What was loaded while something was being forgotten may be the old value.
    if (value.ok() && *value && generation == generation_ && !index_.contains(key)) {
      entries_.emplace_front(key, *value);
      index_.emplace(entries_.front().first, entries_.begin());
      if (entries_.size() > capacity_) Erase(std::prev(entries_.end()));
    }
    return value;
  }

  void Forget(std::string_view key) {
    std::lock_guard lock(mutex_);
    ++generation_;
    if (const auto found = index_.find(key); found != index_.end()) Erase(found->second);
  }

  void ForgetAll() {
    std::lock_guard lock(mutex_);
    ++generation_;
    index_.clear();
    entries_.clear();
  }

 private:
  using Entries = std::list<std::pair<std::string, Value>>;  // the most recently used first

  void Erase(typename Entries::iterator entry) {
    index_.erase(entry->first);
    entries_.erase(entry);
  }

  const size_t capacity_;
  std::mutex mutex_;
  uint64_t generation_ = 0;
  Entries entries_;
  std::unordered_map<std::string_view, typename Entries::iterator> index_;
};

}  // namespace curvet::store
