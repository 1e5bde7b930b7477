#include "store/postgres.h"

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "store/postgres_pool.h"
#include "store/write_queue.h"

namespace curvet::store {
namespace {

using Access = PostgresConnection::Access;
using Session = PostgresPool::Session;

// A write takes several round trips, so one session cannot keep a replica busy.
constexpr int kScopedWriters = 4;

// A member that fails is rolled back alone.
absl::Status RunGroup(PostgresConnection& sql, const WriteQueue::Group& group) {
  if (group.size() == 1) return group[0]->work(sql);
  for (WriteQueue::Member* member : group) {
    RETURN_IF_ERROR(sql.Execute("SAVEPOINT member"));
    member->status = member->work(sql);
    if (!member->status.ok()) RETURN_IF_ERROR(sql.Execute("ROLLBACK TO member"));
    RETURN_IF_ERROR(sql.Execute("RELEASE member"));
  }
  return absl::OkStatus();
}

class PostgresDatabase final : public Database {
 public:
  PostgresDatabase(std::string url, Pace pace, size_t connections, Session first)
      : connections_(connections), pool_(std::move(url), pace, connections, std::move(first)) {}

  absl::Status Read(Work work) override {
    return Transact(Access::kRead, {}, [&](PostgresConnection& sql) { return work(sql); });
  }

  absl::Status Write(Work work) override {
    return writes_.Write(work, [&](const WriteQueue::Group& group) {
      return Transact(Access::kWrite, {},
                      [&](PostgresConnection& sql) { return RunGroup(sql, group); });
    });
  }

  absl::Status WriteWithin(const LockNames& scope, Work work) override {
    const auto commit = [&](const WriteQueue::Group& group) {
      LockNames all;
      for (const WriteQueue::Member* member : group) {
        all.insert(all.end(), member->scope.begin(), member->scope.end());
      }
      return Transact(Access::kScopedWrite, all,
                      [&](PostgresConnection& sql) { return RunGroup(sql, group); });
    };
    return scoped_writes_.Write(work, commit, scope);
  }

  void Join(int64_t keyring_version) override { pool_.Join(keyring_version); }

 private:
  // A scoped write is first tried in haste. If PostgreSQL refuses a statement then, nothing is
  // committed, and a second try shows whose it was.
  absl::Status Transact(Access access, const LockNames& scope,
                        absl::FunctionRef<absl::Status(PostgresConnection&)> work) {
    bool hasty = access == Access::kScopedWrite;
    for (size_t closed = 0; closed <= connections_;) {
      ASSIGN_OR_RETURN(Session session, pool_.Take(/*urgent=*/access == Access::kWrite));
      const absl::Cleanup give_back = [&] { pool_.Return(std::move(session)); };
      const absl::Status begun = session->Begin(access, scope, hasty);
      // An idle session may have been closed, as by a restart. No work has run on it yet.
      if (!session->usable() && !session->timed_out()) {
        ++closed;
        continue;
      }
      RETURN_IF_ERROR(begun);
      absl::Status status = session->End(work(*session));
      if (status.ok() || !hasty || !session->refused() || !session->usable()) return status;
      hasty = false;
    }
    return PostgresUnreachable();
  }

  const size_t connections_;
  PostgresPool pool_;
  WriteQueue writes_;
  WriteQueue scoped_writes_{kScopedWriters};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url, Pace pace,
                                                       size_t connections) {
  ASSIGN_OR_RETURN(Session first, PostgresConnection::Open(url, pace));
  if (first->IsPooled()) {
    // A pooler that shares sessions gives the first one's to this one, or the first another.
    const absl::StatusOr<Session> second = PostgresConnection::Open(url, pace);
    RETURN_IF_ERROR(first->CheckOwnsSession());
  }
  return std::make_unique<PostgresDatabase>(url, pace, connections, std::move(first));
}

}  // namespace curvet::store
