#include <thread>

#include "identity/rows.h"
#include "server/deployment.h"

namespace curvet::test {
namespace {

using store::Scope;
using store::Transaction;

class TransactionTest : public DeploymentTest {
 protected:
  void SetUp() override { OpenStore(); }

  static absl::Status AddTicket(Transaction& tx, std::string_view user_id) {
    tx.Audit({"tester", "ticket.create", std::string(user_id), ""});
    return rows::InsertTicket(tx, {RandomBytes(32), "test", user_id}, tx.now(), "");
  }

  std::string Tickets() { return Select("SELECT subject FROM tickets ORDER BY subject"); }
};

TEST_F(TransactionTest, AWriteStaysWithinItsScope) {
  const auto add = [](Transaction& tx) { return AddTicket(tx, "ada"); };
  for (const Scope& wrong : {Scope::Nothing(), Scope::User("bob"), Scope::Device("ada")}) {
    EXPECT_TRUE(absl::IsInternal(store_->Write(wrong, add)));
    EXPECT_TRUE(absl::IsInternal(store_->Write([&](Transaction&) { return wrong; }, add)));
  }
  EXPECT_EQ(Tickets(), "");
  for (const Scope& right :
       {Scope::User("ada"), Scope::Bucket("a") + Scope::User("ada"), Scope::Everything()}) {
    EXPECT_EQ(Outcome(store_->Write(right, add)), "OK");
  }
  EXPECT_EQ(Tickets(), "ada ada ada");
}

TEST(Scope, KeepsTheLockNamesOfReleasedVersions) {
  EXPECT_THAT((Scope::User("id") + Scope::Bucket("hash")).names(),
              testing::ElementsAre("id", "hash"));
}

TEST_F(TransactionTest, AStatementThatNamesNoScopeNeedsEverything) {
  if (on_postgres()) GTEST_SKIP() << "only SQLite counts the rows that change";
  const auto add = [](Transaction& tx) {
    return tx.sql.Execute(
        "INSERT INTO users (id, username, enabled, create_time, tag) VALUES ('ada', 'ada', 1, 0, "
        "'')");
  };
  EXPECT_TRUE(absl::IsInternal(store_->Write(Scope::User("ada"), add)));
  EXPECT_EQ(Select("SELECT id FROM users"), "");
  EXPECT_EQ(Outcome(store_->Write(Scope::Everything(), add)), "OK");
}

TEST_F(TransactionTest, ARefusalCommitsWhatWasKeptAndNoMore) {
  for (const bool by_database : {false, true}) {
    const absl::Status status =
        store_->Write(Scope::Everything(), [&](Transaction& tx) -> absl::Status {
          for (const char* user_id : {"first", "second"}) {
            RETURN_IF_ERROR(AddTicket(tx, user_id));
            RETURN_IF_ERROR(tx.Keep());
          }
          RETURN_IF_ERROR(AddTicket(tx, "undone"));
          return by_database ? tx.sql.Execute("INSERT INTO deployment (id) VALUES (2)")
                             : absl::AbortedError("wrong");
        });
    EXPECT_FALSE(status.ok());
    EXPECT_EQ(absl::IsAborted(status), !by_database);
  }
  EXPECT_EQ(Tickets(), "first first second second");
  EXPECT_EQ(Select("SELECT subject FROM audit WHERE actor = 'tester' ORDER BY sequence"),
            "first second first second");
}

TEST_F(TransactionTest, AFailedStatementInAScopedWriteFailsThatWriteAlone) {
  std::vector<std::jthread> writers(40);
  for (int i = 0; i < 40; i++) {
    writers[i] = std::jthread([this, i] {
      const std::string user_id = "user " + std::to_string(i);
      const absl::Status status =
          store_->Write(Scope::User(user_id), [&](Transaction& tx) -> absl::Status {
            RETURN_IF_ERROR(AddTicket(tx, user_id));
            RETURN_IF_ERROR(tx.Keep());
            RETURN_IF_ERROR(AddTicket(tx, user_id));
            if (i % 4 != 0) return absl::OkStatus();
            return tx.Execute(Scope::Nothing(), "INSERT INTO deployment (id) VALUES (2)", {});
          });
      EXPECT_EQ(status.ok(), i % 4 != 0);
    });
  }
  writers.clear();
  EXPECT_EQ(Select("SELECT COUNT(*) FROM tickets"), "70");
  EXPECT_EQ(Select("SELECT COUNT(*) FROM audit WHERE actor = 'tester'"), "70");
}

TEST_F(TransactionTest, AnEarlyAnswerDoesNotOutliveAChange) {
  const absl::Status status =
      store_->Write(Scope::User("ada"), [](Transaction& tx) -> absl::Status {
        const rows::Ticket ticket{"hash", "test", "ada"};
        tx.sql.ReadAhead([&] {
          rows::IsTicketValid(tx, ticket).IgnoreError();
          rows::InsertTicket(tx, {"not made", "test", "ada"}, store::kNever, "").IgnoreError();
        });
        EXPECT_FALSE(rows::IsTicketValid(tx, ticket).value());
        RETURN_IF_ERROR(rows::InsertTicket(tx, ticket, tx.now() + absl::Hours(1), ""));
        EXPECT_TRUE(rows::IsTicketValid(tx, ticket).value());
        return absl::OkStatus();
      });
  EXPECT_EQ(Outcome(status), "OK");
  EXPECT_EQ(Tickets(), "ada");
}

TEST_F(TransactionTest, ManyAuditEntriesKeepTheirOrder) {
  constexpr int kCount = 1024 + 256 + 2 * 4 + 1;
  ASSERT_EQ(Outcome(store_->Write(Scope::Nothing(),
                                  [](Transaction& tx) {
                                    for (int i = 0; i < kCount; i++)
                                      tx.Audit({"tester", "number.add", std::to_string(i), ""});
                                    return absl::OkStatus();
                                  })),
            "OK");
  EXPECT_EQ(Select("SELECT COUNT(*) FROM audit WHERE actor = 'tester' GROUP BY sequence - "
                   "CAST(subject AS BIGINT)"),
            std::to_string(kCount));
}

TEST_F(TransactionTest, ARefusalIsNotToldUnlessWhatWasKeptIsDurable) {
  Sql("ALTER TABLE audit RENAME TO elsewhere");
  const absl::Status status =
      store_->Write(Scope::User("ada"), [](Transaction& tx) -> absl::Status {
        RETURN_IF_ERROR(AddTicket(tx, "ada"));
        RETURN_IF_ERROR(tx.Keep());
        return absl::AbortedError("wrong");
      });
  EXPECT_EQ(Outcome(status), "DATABASE_UNAVAILABLE");
  EXPECT_EQ(Tickets(), "");
}

}  // namespace
}  // namespace curvet::test
