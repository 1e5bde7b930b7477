#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/keyring.h"
#include "store/scope.h"
#include "store/sql.h"

namespace curvet::store {

// One entry of the audit table. No part of it is secret.
struct Change {
  std::string actor;    // Caller::id()
  std::string action;   // "<kind>.<verb>", such as "key.rotate"
  std::string subject;  // the name or ID of what changed
  std::string detail;

  std::string_view kind() const { return std::string_view(action).substr(0, action.find('.')); }
};

// A kind of thing that replicas cache. They learn of changes from the audit entries of that kind.
struct Topic {
  std::string_view kind;
};

// One run of a read or a write. Only store/ and each feature's rows.cc run SQL with it.
class Transaction {
 public:
  Transaction(Connection& connection, const Keyring& keys, int64_t current_epoch,
              int64_t current_user_epoch = 0)
      : sql(connection), keyring(keys), epoch(current_epoch), user_epoch(current_user_epoch) {}

  Connection& sql;
  const Keyring& keyring;
  const int64_t epoch;
  const int64_t user_epoch;  // as in Deployment
  // The clock has just jumped. Nothing that cannot be undone may then be done on its word.
  bool clock_in_doubt = false;

  absl::Time now() const { return time_; }

  // Records a change, which commits or fails with the rest.
  void Audit(Change change) { changes_.push_back(std::move(change)); }

  // Commits what has been written and audited so far, even if the work then fails. This is the way
  // to write and yet refuse, as in counting a wrong guess. Write returns the refusal only once that
  // much is durable.
  absl::Status Keep();

  // For a statement that changes only rows within `needs`, and fails unless the write's scope
  // covers that. What is run on `sql` itself may change rows only under Scope::Everything(),
  // which SQLite checks by counting them.
  absl::Status Execute(const Scope& needs, const char* statement, Params params);
  absl::StatusOr<bool> Any(const Scope& needs, const char* statement, Params params);

  // The same for many rows: see InParts.
  absl::Status ExecuteForAll(const Scope& needs, std::string_view before, std::string_view after,
                             Params values, size_t width);

  // Adds to a number that writes of any scope share, in the order of commits. The write cannot read
  // the result.
  void Tally(const char* statement, std::vector<int64_t> params) {
    tallies_.emplace_back(statement, std::vector<Param>(params.begin(), params.end()));
  }

  // Says that a cached thing has changed. The write then fails unless it audits that thing under
  // the topic, since every cache would keep the old value.
  void Touch(Topic topic, std::string_view subject) { touched_.emplace(topic.kind, subject); }

  // Says that a secret has been deleted, so the database's log must soon be rid of it too.
  void Scrub() { scrub_ = true; }

 private:
  friend class Store;

  // Runs a write's work. `refusal` is its failure, if that leaves something to commit.
  absl::Status Run(absl::Status& refusal, absl::FunctionRef<absl::Status(Transaction&)> work);
  absl::Status Within(const Scope& needs, const char* statement,
                      absl::FunctionRef<absl::Status()> run);
  absl::Status CheckTouched() const;

  absl::Time time_ = sql.now();
  Scope scope_ = Scope::Everything();
  int64_t rows_in_scope_ = 0;
  std::vector<Change> changes_;
  std::vector<std::pair<const char*, std::vector<Param>>> tallies_;
  std::set<std::pair<std::string_view, std::string>> touched_;
  bool scrub_ = false;

  // How things stood at the last Keep.
  bool kept_ = false;
  size_t kept_changes_ = 0;
  size_t kept_tallies_ = 0;
  decltype(touched_) kept_touched_;
};

}  // namespace curvet::store
