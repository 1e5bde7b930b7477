#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/transaction.h"

namespace curvet::store {

class Store;

struct AuditEntry {
  int64_t sequence;  // counts from 1, without gaps; PruneAudit deletes the first ones
  absl::Time time;
  Change change;
};

absl::Status AppendAudit(Connection& sql, std::span<const Change> changes, absl::Time time);
inline absl::Status AppendAudit(Connection& sql, const Change& change) {
  return AppendAudit(sql, {&change, 1}, sql.now());
}
absl::StatusOr<std::vector<AuditEntry>> ListAudit(Connection& sql, int64_t after, int64_t limit);
absl::StatusOr<int64_t> LastAuditSequence(Connection& sql);

// Deletes the entries that are older than limits.audit_retention, and audits that.
absl::Status PruneAudit(Store& store);

}  // namespace curvet::store
