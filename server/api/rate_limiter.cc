#include "api/rate_limiter.h"

#include <algorithm>
#include <optional>

#include "base/errors.h"

namespace curvet {
namespace {

using namespace std::chrono_literals;
using Time = RateLimiter::Clock::time_point;

// When the bucket will be full again after one more call; nothing if it is empty.
std::optional<Time> Take(Time full_at, Time now, uint32_t per_second, uint32_t burst) {
  std::chrono::nanoseconds interval = std::chrono::nanoseconds(1s) / per_second;
  full_at = std::max(full_at, now) + interval;
  if (full_at - now > interval * burst) return std::nullopt;
  return full_at;
}

absl::Status Refusal(std::string_view message) {
  return WithRetryDelay(Error(absl::StatusCode::kResourceExhausted, "RATE_LIMITED", message), 1s);
}

}  // namespace

absl::Status RateLimiter::Admit(const IpAddress& client, Time now) {
  std::lock_guard lock(mutex_);
  if (now >= next_sweep_) {
    std::erase_if(full_at_, [now](const auto& entry) { return entry.second <= now; });
    next_sweep_ = now + 1s;
  }
  auto known = full_at_.find(client.Network());
  std::optional<Time> own = Take(known == full_at_.end() ? now : known->second, now,
                                 limits_.address_logins_per_second, limits_.address_login_burst);
  if (!own) return Refusal("too many calls from this address (limits.address_logins_per_second)");
  std::optional<Time> overall =
      Take(overall_full_at_, now, limits_.logins_per_second, limits_.logins_per_second);
  if (!overall) return Refusal("too many calls without a valid token (limits.logins_per_second)");
  full_at_[client.Network()] = *own;
  overall_full_at_ = *overall;
  return absl::OkStatus();
}

}  // namespace curvet
