#include "store/transaction.h"

#include "base/errors.h"
#include "store/bulk.h"

namespace curvet::store {

// The savepoint ends with the transaction, or with the one that the database has put around it.
absl::Status Transaction::Keep() {
  RETURN_IF_ERROR(sql.Execute("SAVEPOINT kept"));
  kept_ = true;
  kept_changes_ = changes_.size();
  kept_tallies_ = tallies_.size();
  kept_touched_ = touched_;
  return absl::OkStatus();
}

absl::Status Transaction::Within(const Scope& needs, const char* statement,
                                 absl::FunctionRef<absl::Status()> run) {
  if (!scope_.Covers(needs)) {
    return absl::InternalError(std::string("outside the write's scope: ") + statement);
  }
  const int64_t before = sql.rows_changed();
  absl::Status status = run();
  rows_in_scope_ += sql.rows_changed() - before;
  return status;
}

absl::Status Transaction::Execute(const Scope& needs, const char* statement, Params params) {
  return Within(needs, statement, [&] { return sql.Execute(statement, params); });
}

absl::StatusOr<bool> Transaction::Any(const Scope& needs, const char* statement, Params params) {
  bool any = false;
  RETURN_IF_ERROR(Within(needs, statement, [&] {
    return sql.Query(statement, params, [&](const Row&) { any = true; });
  }));
  return any;
}

absl::Status Transaction::ExecuteForAll(const Scope& needs, std::string_view before,
                                        std::string_view after, Params values, size_t width) {
  return InParts(sql, before, after, {}, values, width, [&](const char* statement, Params params) {
    return Execute(needs, statement, params);
  });
}

absl::Status Transaction::Run(absl::Status& refusal,
                              absl::FunctionRef<absl::Status(Transaction&)> work) {
  const int64_t before = sql.rows_changed();
  refusal = work(*this);
  if (!refusal.ok()) {
    if (!kept_) return refusal;
    RETURN_IF_ERROR(sql.Execute("ROLLBACK TO kept"));
    changes_.resize(kept_changes_);
    tallies_.resize(kept_tallies_);
    touched_ = kept_touched_;
  }
  if (!scope_.is_everything() && sql.rows_changed() - before != rows_in_scope_) {
    return absl::InternalError("outside the write's scope: a statement that names none");
  }
  RETURN_IF_ERROR(CheckTouched());
  for (const auto& [statement, params] : tallies_)
    RETURN_IF_ERROR(sql.ExecuteInCommitOrder(statement, params));
  return absl::OkStatus();
}

absl::Status Transaction::CheckTouched() const {
  if (touched_.empty()) return absl::OkStatus();
  auto unheard = touched_;
  for (const Change& change : changes_) unheard.erase({change.kind(), change.subject});
  if (unheard.empty()) return absl::OkStatus();
  return absl::InternalError("no audit entry tells the caches of a changed " +
                             std::string(unheard.begin()->first));
}

}  // namespace curvet::store
