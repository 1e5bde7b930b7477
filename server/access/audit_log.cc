#include "access/audit_log.h"

#include <algorithm>
#include <limits>
#include <span>

#include "absl/strings/numbers.h"
#include "access/refusals.h"
#include "base/errors.h"

namespace curvet {
namespace {

constexpr int64_t kEntriesAtATime = 1000;
constexpr int kReadsForAPage = 50;

bool Matches(const store::Change& change, const AuditQuery& query,
             std::span<const AuditTest> tests) {
  const auto passes = [&](const AuditTest& test) { return test(change); };
  return (query.actor.empty() || change.actor == query.actor) &&
         (query.subject.empty() || change.subject == query.subject ||
          std::ranges::any_of(tests, passes)) &&
         change.action.starts_with(query.action_prefix) &&
         (change.action != kRefusalAction || !query.action_prefix.empty());
}

bool NamesAKey(const store::Change& change) {
  return change.kind() == "key" || (change.action == kRefusalAction && !change.subject.empty());
}

}  // namespace

absl::StatusOr<int64_t> AuditPosition(const Page& page, uint64_t after_sequence) {
  uint64_t after = 0;
  if (!page.after.empty() && !absl::SimpleAtoi(page.after, &after)) return BadPageToken();
  return std::min<uint64_t>(std::max(after, after_sequence), std::numeric_limits<int64_t>::max());
}

absl::StatusOr<AuditPage> ReadAuditLog(store::Store& store, const Caller& caller,
                                       const AuditQuery& query, std::span<const AuditAlias> aliases,
                                       uint32_t count) {
  AuditPage page{{}, query.after};
  for (int read = 0; read < kReadsForAPage; read++) {
    std::vector<AuditTest> tests(query.subject.empty() ? 0 : aliases.size());
    const auto list =
        [&](store::Transaction& tx) -> absl::StatusOr<std::vector<store::AuditEntry>> {
      for (size_t i = 0; i < tests.size(); i++) {
        ASSIGN_OR_RETURN(tests[i], aliases[i](tx, query.subject));
      }
      return store::ListAudit(tx.sql, page.resume_after, kEntriesAtATime);
    };
    ASSIGN_OR_RETURN(const std::vector<store::AuditEntry> rows, store.ReadValue(list));
    for (const store::AuditEntry& entry : rows) {
      const store::Change& change = entry.change;
      const bool hidden = NamesAKey(change) && !caller.CanAccessKey(change.subject);
      if (!hidden && Matches(change, query, tests)) {
        if (page.entries.size() == count) return page;
        page.entries.push_back(entry);
      }
      page.resume_after = entry.sequence;
    }
    if (std::ssize(rows) < kEntriesAtATime) return AuditPage{std::move(page.entries), 0};
  }
  return page;
}

}  // namespace curvet
