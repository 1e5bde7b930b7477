#include "store/audit.h"

#include "base/errors.h"
#include "store/audit_chain.h"
#include "store/bulk.h"
#include "store/store.h"

namespace curvet::store {

#define INSERT_AUDIT "INSERT INTO audit (" AUDIT_COLUMNS ") "
#define LAST_SEQUENCE "COALESCE((SELECT MAX(sequence) FROM audit), 0)"

absl::Status AppendAudit(Connection& sql, const AuditChain& chain, std::span<const Change> changes,
                         absl::Time time) {
  const Link follows = chain.reached();
  if (changes.size() == 1) {  // SQLite would build a temporary table for the other statement.
    const Change& change = changes[0];
    return sql.ExecuteInCommitOrder(INSERT_AUDIT "VALUES (" LAST_SEQUENCE
                                                 " + 1, $1, $2, $3, $4, $5, $6)",
                                    {time, change.actor, change.action, change.subject,
                                     change.detail, Blob{chain.Prove(change, time, follows)}});
  }
  std::vector<std::string> proofs(changes.size());
  std::vector<Param> values;
  for (int64_t place = 0; place < std::ssize(changes); place++) {
    const Change& change = changes[place];
    proofs[place] = chain.Prove(change, time, follows);
    values.insert(values.end(), {place, change.actor, change.action, change.subject, change.detail,
                                 Blob{proofs[place]}});
  }
  return InParts(sql,
                 INSERT_AUDIT "SELECT " LAST_SEQUENCE
                              " + ROW_NUMBER() OVER (ORDER BY column1), $1, column2, column3, "
                              "column4, column5, column6 FROM (VALUES ",
                 ") AS entries", {time}, values, 6, [&](const char* statement, Params params) {
                   return sql.ExecuteInCommitOrder(statement, params);
                 });
}

absl::Status AppendAudit(Connection& sql, const Keyring& keyring, std::span<const Change> changes) {
  ASSIGN_OR_RETURN(const std::shared_ptr<AuditChain> chain, AuditChain::Load(sql, keyring));
  RETURN_IF_ERROR(AppendAudit(sql, *chain, changes, sql.now()));
  RETURN_IF_ERROR(chain->CatchUp(sql));
  return chain->SaveHead(sql);
}

AuditEntry ParseAuditEntry(const Row& row) {
  return {row.Int(0),
          row.Time(1),
          {row.String(2), row.String(3), row.String(4), row.String(5)},
          row.String(6)};
}

absl::StatusOr<std::vector<AuditEntry>> ListAudit(Connection& sql, int64_t after, int64_t limit) {
  return sql.All("SELECT " AUDIT_COLUMNS
                 " FROM audit WHERE sequence > $1 ORDER BY sequence LIMIT $2",
                 {after, limit}, ParseAuditEntry);
}

absl::StatusOr<int64_t> LastAuditSequence(Connection& sql) {
  int64_t last = 0;
  RETURN_IF_ERROR(sql.Query("SELECT COALESCE(MAX(sequence), 0) FROM audit", {},
                            [&](const Row& row) { last = row.Int(0); }));
  return last;
}

// It deletes up to a link that a genuine old entry follows. All before that link are old too,
// whatever times they have been given since, and the link becomes the chain's start. That entry
// stays: a replica may have read no later one, and checks that it is still there.
absl::Status PruneAudit(Store& store) {
  constexpr int64_t kEntriesAtATime = 2000;
  constexpr int kMostWrites = 1000;
  const AuditChain& chain = store.audit_chain();
  ASSIGN_OR_RETURN(const absl::Time limit, store.TimeBefore(store.config().audit_retention));
  bool more = true;
  for (int64_t i = 0, after = 0, pruned = 0; i < kMostWrites && more; i++) {
    ASSIGN_OR_RETURN(const std::vector<AuditEntry> entries, store.ReadValue([&](Transaction& tx) {
      return ListAudit(tx.sql, after, kEntriesAtATime);
    }));
    if (entries.empty()) break;
    if (i == 0) pruned = entries[0].sequence - 1;
    after = entries.back().sequence;
    more = std::ssize(entries) == kEntriesAtATime;
    Link start;
    for (const AuditEntry& entry : entries) {
      const std::optional<Link> follows = chain.Open(entry);
      if (!follows) continue;
      if (entry.time >= limit) {
        more = false;
        break;
      }
      if (follows->sequence > start.sequence && follows->sequence < entry.sequence)
        start = *follows;
    }
    if (start.sequence <= pruned) continue;
    pruned = start.sequence;
    const Scope scope = Scope::OldAuditEntries();
    RETURN_IF_ERROR(store.Write(scope, [&](Transaction& tx) -> absl::Status {
      ASSIGN_OR_RETURN(const std::optional<Link> before, chain.ReadEnd(tx.sql, AuditChain::kStart));
      if (before && before->sequence >= pruned) return absl::OkStatus();  // by another replica
      const auto execute = [&](const char* sql, Params params) {
        return tx.Execute(scope, sql, params);
      };
      tx.Audit(
          {"curvetd", "audit.prune", std::to_string(pruned), "deleted the entries up to this one"});
      RETURN_IF_ERROR(chain.SaveEnd(AuditChain::kStart, start, execute));
      RETURN_IF_ERROR(chain.SaveEnd(AuditChain::kHorizon, {absl::ToUnixMillis(limit)}, execute));
      return execute("DELETE FROM audit WHERE sequence <= $1", {pruned});
    }));
  }
  return absl::OkStatus();
}

}  // namespace curvet::store
