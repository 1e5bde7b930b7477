#include "rpc/rate_limiter.h"

#include <algorithm>
#include <optional>

#include "base/errors.h"

namespace curvet {
namespace {

using namespace std::chrono_literals;
using Time = RateLimiter::Clock::time_point;

// Enough for a few tries at a password and a second step.
constexpr auto kQuietInterval = 10s;
constexpr auto kQuietDepth = 5 * kQuietInterval;
constexpr auto kLongestLogin = 2min;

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
  Sweep(now);
  absl::Status status = AdmitStranger(client, now);
  if (status.ok()) return status;
  const auto expected = expected_.find(client);
  return expected != expected_.end() && TakeKnownShare(expected->second.first, now)
             ? absl::OkStatus()
             : status;
}

bool RateLimiter::AdmitKnown(const std::string& user, Time now) {
  std::lock_guard lock(mutex_);
  return TakeKnownShare(user, now);
}

void RateLimiter::Expect(const IpAddress& client, const std::string& user, Time now) {
  std::lock_guard lock(mutex_);
  Sweep(now);
  expected_[client] = {user, now + kLongestLogin};
}

void RateLimiter::Sweep(Time now) {
  if (now < next_sweep_) return;
  std::erase_if(addresses_, [now](const auto& entry) {
    return std::max(entry.second.full_at, entry.second.quiet_full_at) <= now;
  });
  std::erase_if(sites_, [now](const auto& entry) { return entry.second <= now; });
  std::erase_if(users_, [now](const auto& entry) { return entry.second <= now; });
  std::erase_if(expected_, [now](const auto& entry) { return entry.second.second <= now; });
  next_sweep_ = now + 1s;
}

bool RateLimiter::TakeKnownShare(const std::string& user, Time now) {
  const auto found = users_.find(user);
  const Time own = std::max(found == users_.end() ? now : found->second, now) + kQuietInterval;
  const std::optional<Time> share = Take(known_full_at_, now, quarter(), quarter());
  if (own > now + kQuietDepth || !share) return false;
  users_[user] = own;
  known_full_at_ = *share;
  overall_full_at_ =
      std::max(overall_full_at_, now) + std::chrono::nanoseconds(1s) / limits_.logins_per_second;
  return true;
}

absl::Status RateLimiter::AdmitStranger(const IpAddress& client, Time now) {
  auto known = addresses_.find(client.Network());
  const Buckets before = known == addresses_.end() ? Buckets{now, now} : known->second;
  std::optional<Time> own =
      Take(before.full_at, now, limits_.address_logins_per_second, limits_.address_login_burst);
  if (!own) return Refusal("too many calls from this address (limits.address_logins_per_second)");
  std::optional<Time> site;
  if (!client.IsV4()) {
    const auto found = sites_.find(client.Site());
    site = Take(found == sites_.end() ? now : found->second, now,
                std::max(quarter(), limits_.address_logins_per_second),
                limits_.address_login_burst + quarter());
    if (!site) return Refusal("too many calls from this IPv6 /48 (limits.logins_per_second)");
  }
  const Time quiet_full_at = std::max(before.quiet_full_at, now) + kQuietInterval;
  const bool is_quiet = quiet_full_at <= now + kQuietDepth;
  std::optional<Time> overall = Take(overall_full_at_, now, limits_.logins_per_second,
                                     limits_.logins_per_second * (is_quiet ? 2 : 1));
  if (!overall) return Refusal("too many calls without a valid token (limits.logins_per_second)");
  addresses_[client.Network()] = {*own, std::min(quiet_full_at, now + kQuietDepth)};
  if (site) sites_[client.Site()] = *site;
  overall_full_at_ = *overall;
  return absl::OkStatus();
}

}  // namespace curvet
