#include "access/audit_log.h"

#include "base/errors.h"

namespace curvet {
namespace {

constexpr int64_t kRowsAtATime = 1000;
constexpr int kReadsForAPage = 50;

bool Matches(const store::Change& change, const AuditQuery& query) {
  return (query.actor.empty() || change.actor == query.actor) &&
         (query.subject.empty() || change.subject == query.subject) &&
         change.action.starts_with(query.action_prefix);
}

}  // namespace

absl::StatusOr<AuditPage> ReadAuditLog(store::Store& store, const Caller& caller,
                                       const AuditQuery& query, uint32_t count) {
  AuditPage page{{}, query.after};
  for (int read = 0; read < kReadsForAPage; read++) {
    const auto list = [&](store::Transaction& tx) {
      return store::ListAudit(tx.sql, page.resume_after, kRowsAtATime);
    };
    ASSIGN_OR_RETURN(const std::vector<store::AuditEntry> rows, store.ReadValue(list));
    for (const store::AuditEntry& entry : rows) {
      const store::Change& change = entry.change;
      const bool hidden = change.action.starts_with("key.") && !caller.CanAccessKey(change.subject);
      if (!hidden && Matches(change, query)) {
        if (page.entries.size() == count) return page;
        page.entries.push_back(entry);
      }
      page.resume_after = entry.sequence;
    }
    if (std::ssize(rows) < kRowsAtATime) return AuditPage{std::move(page.entries), 0};
  }
  return page;
}

}  // namespace curvet
