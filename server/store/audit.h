#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/transaction.h"

namespace curvet::store {

class AuditChain;
class Store;

struct AuditEntry {
  int64_t sequence;  // counts from 1, without gaps; PruneAudit deletes the first ones
  absl::Time time;
  Change change;
  std::string proof;  // see AuditChain
};

absl::Status AppendAudit(Connection& sql, const AuditChain& chain, std::span<const Change> changes,
                         absl::Time time);
// For maintenance commands, which have no Store. The schema must be the latest.
absl::Status AppendAudit(Connection& sql, const Keyring& keyring, std::span<const Change> changes);
inline absl::Status AppendAudit(Connection& sql, const Keyring& keyring, const Change& change) {
  return AppendAudit(sql, keyring, std::span(&change, 1));
}

// Takes rows that start with AUDIT_COLUMNS.
AuditEntry ParseAuditEntry(const Row& row);
#define AUDIT_COLUMNS "sequence, create_time, actor, action, subject, detail, proof"

absl::StatusOr<std::vector<AuditEntry>> ListAudit(Connection& sql, int64_t after, int64_t limit);
absl::StatusOr<int64_t> LastAuditSequence(Connection& sql);

// Deletes the entries that are older than limits.audit_retention, and audits that.
absl::Status PruneAudit(Store& store);

}  // namespace curvet::store
