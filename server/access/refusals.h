#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

#include "rpc/refusal.h"
#include "store/store.h"

namespace curvet {

// Such an entry has the token as its actor and the key as its subject. Its detail is a JSON object
// with `method`, `reason`, `address`, `count` and `since`.
inline constexpr std::string_view kRefusalAction = "refused.call";

// Counts refusals in memory, and writes them to the audit log at a bounded rate. What must wait
// goes on being counted. Any thread may call Add.
class Refusals {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Refusals(store::Store& store) : store_(store) {}
  // Writes what is left.
  ~Refusals();

  void Add(RefusedCall call);
  // One thread calls it, about once a second. After a failure the counts wait for the next call.
  absl::Status Flush(Clock::time_point now);

 private:
  // The method, the key, the reason and the address. All are empty for those that are only counted.
  using Line = std::tuple<std::string, std::string, std::string, IpAddress>;
  struct Tally {
    int64_t count = 0;
    absl::Time since;
  };
  struct Token {
    std::map<Line, Tally> lines;
    Clock::time_point paid_at;  // when the entries that it has had are paid for
  };

  std::string NameFor(std::string token_id) const;

  store::Store& store_;
  std::mutex mutex_;
  std::map<std::string, Token> tokens_;
  Clock::time_point all_paid_at_;
};

}  // namespace curvet
