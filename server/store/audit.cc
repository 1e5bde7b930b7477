#include "store/audit.h"

#include <algorithm>

#include "base/errors.h"
#include "store/bulk.h"
#include "store/store.h"

namespace curvet::store {

#define INSERT_AUDIT "INSERT INTO audit (sequence, create_time, actor, action, subject, detail) "
#define LAST_SEQUENCE "COALESCE((SELECT MAX(sequence) FROM audit), 0)"

absl::Status AppendAudit(Connection& sql, std::span<const Change> changes, absl::Time time) {
  if (changes.size() == 1) {  // SQLite would build a temporary table for the other statement.
    const Change& change = changes[0];
    return sql.ExecuteInCommitOrder(
        INSERT_AUDIT "VALUES (" LAST_SEQUENCE " + 1, $1, $2, $3, $4, $5)",
        {time, change.actor, change.action, change.subject, change.detail});
  }
  std::vector<Param> values;
  for (int64_t place = 0; const Change& change : changes) {
    values.insert(values.end(),
                  {place++, change.actor, change.action, change.subject, change.detail});
  }
  return InParts(sql,
                 INSERT_AUDIT "SELECT " LAST_SEQUENCE
                              " + ROW_NUMBER() OVER (ORDER BY column1), $1, column2, column3, "
                              "column4, column5 FROM (VALUES ",
                 ") AS entries", {time}, values, 5, [&](const char* statement, Params params) {
                   return sql.ExecuteInCommitOrder(statement, params);
                 });
}

absl::StatusOr<std::vector<AuditEntry>> ListAudit(Connection& sql, int64_t after, int64_t limit) {
  return sql.All(
      "SELECT sequence, create_time, actor, action, subject, detail FROM audit "
      "WHERE sequence > $1 ORDER BY sequence LIMIT $2",
      {after, limit}, [](const Row& row) {
        return AuditEntry{
            row.Int(0), row.Time(1), {row.String(2), row.String(3), row.String(4), row.String(5)}};
      });
}

absl::StatusOr<int64_t> LastAuditSequence(Connection& sql) {
  int64_t last = 0;
  RETURN_IF_ERROR(sql.Query("SELECT COALESCE(MAX(sequence), 0) FROM audit", {},
                            [&](const Row& row) { last = row.Int(0); }));
  return last;
}

// The newest of the old entries stays: a replica may have read no later one, and checks that it is
// still there.
absl::Status PruneAudit(Store& store) {
  constexpr int64_t kEntriesAtATime = 2000;
  constexpr int kMostWrites = 1000;
  ASSIGN_OR_RETURN(const absl::Time limit, store.TimeBefore(store.config().audit_retention));
  int64_t old = kEntriesAtATime;
  for (int i = 0; i < kMostWrites && old == kEntriesAtATime; i++) {
    RETURN_IF_ERROR(store.Write(Scope::OldAuditEntries(), [&](Transaction& tx) -> absl::Status {
      ASSIGN_OR_RETURN(const std::vector<AuditEntry> first, ListAudit(tx.sql, 0, kEntriesAtATime));
      old = std::ranges::find_if(first,
                                 [&](const AuditEntry& entry) { return entry.time >= limit; }) -
            first.begin();
      if (old < 2) return absl::OkStatus();
      const int64_t last = first[old - 2].sequence;
      tx.Audit(
          {"curvetd", "audit.prune", std::to_string(last), "deleted the entries up to this one"});
      return tx.Execute(Scope::OldAuditEntries(), "DELETE FROM audit WHERE sequence <= $1", {last});
    }));
  }
  return absl::OkStatus();
}

}  // namespace curvet::store
