#pragma once

#include <libpq-fe.h>

#include <chrono>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "store/postgres.h"
#include "store/sql.h"

namespace curvet::store {

// UNAVAILABLE, with a message that is fit for any caller.
absl::Status PostgresUnreachable();

// One session with PostgreSQL, made to treat values as SQLite does: TEXT sorts by its bytes, and
// may hold NUL. Every wait is bounded, but for scripts and bulk work, which TCP keepalives watch.
class PostgresConnection final : public Connection {
 public:
  enum class Access {
    kRead,         // one snapshot
    kWrite,        // shuts out every other writer of every replica
    kScopedWrite,  // shuts out kWrite, and those with a name in common
  };

  // A failure names the host and the user, for the log. It never holds the password.
  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const std::string& url,
                                                                  Pace pace);

  // As Database::Join.
  absl::Status Join(int64_t keyring_version);

  // Whether a pooler stands between. Only then can a session be lent to others.
  bool IsPooled() const { return pooled_; }
  absl::Status CheckOwnsSession();

  // Closes the session if its server has stopped taking writes, as an old primary does. With
  // `hasty`, Execute waits for no answer.
  absl::Status Begin(Access access, const LockNames& scope = {}, bool hasty = false);
  // Commits if `status` is OK, and else rolls back. Returns the outcome. The end of a read is sent
  // only with the next Begin, or by Settle.
  absl::Status End(absl::Status status);
  bool is_settled() const { return !read_is_open_; }
  // False amid a transaction, which only an exception leaves it in.
  bool is_reusable() const {
    return usable() && (read_is_open_ || PQtransactionStatus(session_.get()) == PQTRANS_IDLE);
  }
  void Settle();

  absl::Status Query(const char* sql, Params params,
                     absl::FunctionRef<void(const Row&)> on_row) override;
  using Connection::Execute;
  absl::Status Execute(const char* sql, Params params) override;
  void ReadAhead(absl::FunctionRef<void()> reads) override;
  size_t rows_per_statement() const override { return 1024; }
  absl::Status RunScript(const char* sql) override;
  absl::StatusOr<bool> HasTable(std::string_view name) override;
  absl::Time now() const override { return now_; }
  std::optional<std::string_view> deployment_tag() const override { return deployment_tag_; }
  absl::Status ExecuteInCommitOrder(const char* sql, Params params) override;

  // Whether a statement has failed, and none can run before a rollback.
  bool aborted() const { return PQtransactionStatus(session_.get()) == PQTRANS_INERROR; }
  bool usable() const { return !timed_out_ && PQstatus(session_.get()) == CONNECTION_OK; }
  bool timed_out() const { return timed_out_; }
  // Whether PostgreSQL has refused a statement since Begin, other than for taking too long.
  bool refused() const { return refused_; }

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  struct Statement;
  using Statements = std::vector<std::shared_ptr<Statement>>;

  void DropAnswersChangedBy(std::string_view sql);
  bool Send(Statement& statement);
  absl::Status Flush();
  absl::Status Control(const std::string& sql) { return Exchange(sql, timeout_).status(); }
  absl::StatusOr<Result> Exchange(const std::string& sql, std::chrono::seconds timeout);
  // The last result of what a PQsend function, which returned `sent`, has queued.
  absl::StatusOr<Result> Await(int sent, std::chrono::seconds timeout);
  bool Pump(std::chrono::steady_clock::time_point deadline);

  std::unique_ptr<PGconn, decltype(&PQfinish)> session_{nullptr, PQfinish};
  std::unordered_map<const char*, std::string> statements_;  // their prepared names
  std::chrono::seconds timeout_{};                           // of each statement
  Pace pace_ = Pace::kServing;
  bool timed_out_ = false;
  bool scoped_ = false;
  // A query or the commit carries the statements before it, so their failure is found late.
  bool hasty_ = false;
  absl::Status hasty_failure_;  // fails the whole transaction, since it may be any earlier write's
  bool reading_ = false;
  bool read_is_open_ = false;
  bool refused_ = false;
  bool pooled_ = false;
  bool is_reading_ahead_ = false;
  Statements unsent_;
  Statements ahead_;    // the queries that were noted and have not been asked for yet
  Statements put_off_;  // until the commit
  uint64_t prepared_ = 0;
  std::string marker_;  // a setting that only this one's session has
  absl::Time now_;
  std::optional<std::string> deployment_tag_;
};

}  // namespace curvet::store
