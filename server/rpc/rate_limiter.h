#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "base/ip_address.h"
#include "rpc/settings.h"

namespace curvet {

// Admits calls that carry no known token, by address and by overall rate. Each token bucket is kept
// as the time at which it will be full again. Only an admitted call adds an address, and full
// buckets are forgotten, so the overall rate bounds the memory.
//
// An address that seldom calls may overdraw the overall bucket by a second's worth. Busy ones wait
// until that is paid back, so the rate holds, and a flood from them keeps no quiet one out.
//
// An IPv6 /48 gets a quarter of the overall rate, however many addresses it uses. Known clients
// have another quarter to themselves, which the others pay back too.
class RateLimiter {
 public:
  using Clock = std::chrono::steady_clock;

  explicit RateLimiter(const RpcSettings& limits) : limits_(limits) {}

  // Fails with RESOURCE_EXHAUSTED (RATE_LIMITED), and then takes nothing from either bucket.
  absl::Status Admit(const IpAddress& client, Clock::time_point now);

  // For a known client that Admit has refused. Each user gets what a quiet address would.
  bool AdmitKnown(const std::string& user, Clock::time_point now);
  // Has Admit take this address for that user's known client, for as long as a login may take.
  void Expect(const IpAddress& client, const std::string& user, Clock::time_point now);

 private:
  struct Buckets {
    Clock::time_point full_at;
    Clock::time_point
        quiet_full_at;  // of a slow bucket; while it is not empty, the address is quiet
  };

  void Sweep(Clock::time_point now);
  absl::Status AdmitStranger(const IpAddress& client, Clock::time_point now);
  bool TakeKnownShare(const std::string& user, Clock::time_point now);
  uint32_t quarter() const { return (limits_.logins_per_second + 3) / 4; }

  const RpcSettings& limits_;
  std::mutex mutex_;
  Clock::time_point overall_full_at_;
  std::map<IpAddress, Buckets> addresses_;
  std::map<IpAddress, Clock::time_point> sites_;
  Clock::time_point known_full_at_;
  std::map<std::string, Clock::time_point> users_;
  std::map<IpAddress, std::pair<std::string, Clock::time_point>> expected_;  // until when
  Clock::time_point next_sweep_;
};

}  // namespace curvet
