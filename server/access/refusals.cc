#include "access/refusals.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/time/clock.h"
#include "base/errors.h"
#include "base/log.h"
#include "base/text.h"

namespace curvet {
namespace {

// What waits in memory.
constexpr size_t kRefusedTokens = 500;
constexpr int kRefusedTokensOfARole = 50;
constexpr size_t kLinesOfAToken = 10;
constexpr size_t kRefusedKeyBytes = 256;

// What an entry costs its token, and all tokens; and how far either may run ahead.
constexpr std::chrono::milliseconds kEntryOfAToken(6000);
constexpr std::chrono::milliseconds kEntryOfAll(100);
constexpr std::chrono::minutes kCredit(2);

}  // namespace

Refusals::~Refusals() {  // NOLINT(bugprone-exception-escape): its JSON is ASCII and numbers
  if (const absl::Status status = Flush(Clock::now() + std::chrono::years(1)); !status.ok()) {
    LogError("cannot record refusals", {{"error", std::string(status.message())}});
  }
}

// A role's tokens are "workload:ROLE:SUBJECT", and whoever has one may have any number.
std::string Refusals::NameFor(std::string token_id) const {
  if (tokens_.contains(token_id)) return token_id;
  if (const size_t end = token_id.find(':', token_id.find(':') + 1); end != std::string::npos) {
    const std::string role = token_id.substr(0, end + 1);
    int count = 0;
    for (auto each = tokens_.lower_bound(role);
         each != tokens_.end() && each->first.starts_with(role); ++each) {
      count++;
    }
    if (count >= kRefusedTokensOfARole) token_id = role + '*';
  }
  return tokens_.size() < kRefusedTokens || tokens_.contains(token_id) ? token_id : "*";
}

void Refusals::Add(RefusedCall call) {
  // PostgreSQL takes only UTF-8, and one entry that it refused would hold up all.
  std::string key = call.key.substr(0, kRefusedKeyBytes);
  while (!IsUtf8(key)) key.pop_back();
  Line line = {std::move(call.method), std::move(key), std::move(call.reason), call.address};

  std::lock_guard lock(mutex_);
  std::map<Line, Tally>& lines = tokens_[NameFor(std::move(call.token_id))].lines;
  if (lines.size() >= kLinesOfAToken && !lines.contains(line)) line = {};
  Tally& tally = lines[std::move(line)];
  if (tally.count++ == 0) tally.since = absl::Now();
}

absl::Status Refusals::Flush(Clock::time_point now) {
  if (all_paid_at_ > now + kCredit) return absl::OkStatus();
  struct Due {
    std::string token_id;
    Line line;
    Tally tally;
  };
  std::vector<Due> due;
  std::unique_lock lock(mutex_);
  std::erase_if(tokens_, [&](const auto& each) {
    return each.second.lines.empty() && each.second.paid_at <= now;
  });
  for (const auto& [id, token] : tokens_) {
    if (token.paid_at > now + kCredit) continue;
    for (const auto& [line, tally] : token.lines) due.push_back({id, line, tally});
  }
  const absl::Time taken = absl::Now();
  lock.unlock();
  if (due.empty()) return absl::OkStatus();

  std::ranges::stable_sort(due, {}, [](const Due& each) { return each.tally.since; });
  std::vector<store::Change> changes;
  for (const auto& [id, line, tally] : due) {
    const auto& [method, key, reason, address] = line;
    const nlohmann::json detail = {{"method", method},
                                   {"reason", reason},
                                   {"address", method.empty() ? "" : address.Text()},
                                   {"count", tally.count},
                                   {"since", absl::ToUnixMillis(tally.since)}};
    changes.push_back({id, std::string(kRefusalAction), key, detail.dump()});
  }
  RETURN_IF_ERROR(store_.Write(store::Scope::Nothing(), [&](store::Transaction& tx) {
    for (const store::Change& change : changes) tx.Audit(change);
    return absl::OkStatus();
  }));

  lock.lock();
  for (const auto& [id, line, written] : due) {
    Token& token = tokens_[id];
    token.paid_at = std::max(token.paid_at, now) + kEntryOfAToken;
    all_paid_at_ = std::max(all_paid_at_, now) + kEntryOfAll;
    Tally& left = token.lines[line];
    left = {left.count - written.count, taken};
    if (left.count == 0) token.lines.erase(line);
  }
  return absl::OkStatus();
}

}  // namespace curvet
