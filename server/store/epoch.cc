#include "store/epoch.h"

#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "store/audit.h"
#include "store/maintenance/schema.h"

namespace curvet::store {

absl::Status AdvanceEpoch(Connection& sql, Deployment& deployment) {
  deployment.user_epoch = ++deployment.epoch;
  ASSIGN_OR_RETURN(const std::span<const Table> tables, LatestTables());
  for (const Table& table : tables) {
    const auto& [kind, rows] = table.spec->after_restore;
    if (kind != AfterRestore::kDropped) continue;
    RETURN_IF_ERROR(
        sql.RunScript(absl::StrCat("DELETE FROM ", table.name, " WHERE ", rows).c_str()));
  }
  RETURN_IF_ERROR(AppendAudit(sql, deployment.keyring,
                              {"curvetd", "deployment.restore", deployment.realm,
                               "epoch " + std::to_string(deployment.epoch)}));
  return SaveDeployment(sql, deployment);
}

absl::Status Outdated() {
  return Error(absl::StatusCode::kUnavailable, "DATABASE_UNAVAILABLE",
               "the database has lost changes that this replica saw, has entered a new epoch, or "
               "has shut out its master key; the replica must be restarted");
}

absl::Status EndAllEnrollments(Connection& sql, const Keyring& keyring) {
  std::vector<Change> changes;
  for (const TableSpec& spec : TableSpecs()) {
    if (spec.after_leak.statement == nullptr) continue;
    RETURN_IF_ERROR(sql.Query(spec.after_leak.statement, {}, [&](const Row& row) {
      changes.push_back({"curvetd", spec.after_leak.audit_action, row.String(0), row.String(1)});
    }));
  }
  return AppendAudit(sql, keyring, changes);
}

}  // namespace curvet::store
