#include <random>
#include <thread>

#include "../deployment.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "store/audit_verify.h"
#include "store/sqlite.h"

namespace curvet::test {
namespace {

using store::AuditProblem;

class AuditChainTest : public DeploymentTest {
 protected:
  static constexpr int kLongestBurst = 6;

  void SetUp() override { OpenStore(); }

  int64_t Between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % (most - least + 1));
  }

  // They are all alike, as two logins in one millisecond may be.
  void Add(int64_t count) {
    ASSERT_EQ(Outcome(store_->Write(store::Scope::Nothing(),
                                    [&](store::Transaction& tx) {
                                      for (int64_t i = 0; i < count; i++)
                                        tx.Audit({"tester", "thing.change", "thing", "detail"});
                                      return absl::OkStatus();
                                    })),
              "OK");
  }

  void AddBursts(int bursts) {
    for (int i = 0; i < bursts; i++) {
      Add(Between(1, kLongestBurst / 2));
      Add(Between(0, kLongestBurst / 2));
      ASSERT_EQ(Outcome(store_->Refresh()), "OK");
    }
  }

  // While no server runs, and with the mark out of the way.
  void Tamper(const std::string& script) {
    store_.reset();
    std::filesystem::remove(dir_ / "mark");
    const auto database = on_postgres() ? store::OpenPostgres(config_.database)
                                        : store::OpenSqlite(dir_ / "curvet.db");
    ASSERT_EQ(Outcome((*database)->Write(
                  [&](store::Connection& sql) { return sql.RunScript(script.c_str()); })),
              "OK")
        << script;
  }

  std::vector<AuditProblem> Verify(store::AuditCheck check = {}) {
    std::vector<AuditProblem> problems;
    while (true) {
      const store::AuditVerdict page = store::VerifyAudit(*store_, check).value();
      problems.insert(problems.end(), page.problems.begin(), page.problems.end());
      check.cursor = page.cursor;
      reached_ = page.cursor.at;
      if (page.done) return problems;
    }
  }

  store::AuditCheck WithPages(int64_t page_size, int64_t look_back) {
    store::AuditCheck check;
    check.page_size = page_size;
    check.look_back = look_back;
    return check;
  }

  std::mt19937_64 random_{23};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  store::Link reached_;
};

TEST_F(AuditChainTest, AWholeLogIsValidHoweverItIsPaged) {
  AddBursts(6);
  Add(40);
  OpenStore();
  AddBursts(3);
  ASSERT_THAT(Verify(), testing::IsEmpty());
  const store::Link head = reached_;
  for (const int64_t page_size : {1, 2, 7, 50}) {
    for (const int64_t look_back : {0, 3, 100}) {
      EXPECT_THAT(Verify(WithPages(page_size, look_back)), testing::IsEmpty());
      EXPECT_EQ(reached_, head);
    }
  }
}

TEST_F(AuditChainTest, RandomTamperingIsFoundWhereItIsAndNeverBlessed) {
  ASSERT_EQ(Outcome(store_->SaveAuditHead()), "OK");
  Sql("CREATE TABLE early_ends AS SELECT * FROM audit_ends");
  AddBursts(14);
  Add(1);
  ASSERT_EQ(Outcome(store_->SaveAuditHead()), "OK");
  ASSERT_THAT(Verify(), testing::IsEmpty());
  const int64_t last = reached_.sequence;
  Sql("CREATE TABLE whole AS SELECT * FROM audit; CREATE TABLE ends AS SELECT * FROM audit_ends");

  const auto renumber = [](const std::string& as, const std::string& rows = "TRUE") {
    return "DELETE FROM audit; INSERT INTO audit SELECT " + as +
           ", create_time, actor, action, subject, detail, proof FROM whole WHERE " + rows + ";";
  };
  const std::string copy =
      "INSERT INTO audit SELECT $B, create_time, actor, action, subject, detail, proof FROM whole "
      "WHERE sequence = $A";
  struct Tampering {
    std::string script;  // of the entries $A and $B, where A < B
    int64_t slack;       // how far from the entry the report may be
    bool is_at_b = false;
  };
  const Tampering kinds[] = {
      {"UPDATE audit SET actor = 'other' WHERE sequence = $A", 0},
      {"UPDATE audit SET action = 'thing.other' WHERE sequence = $A", 0},
      {"UPDATE audit SET subject = '' WHERE sequence = $A", 0},
      {"UPDATE audit SET detail = '' WHERE sequence = $A", 0},
      {"UPDATE audit SET subject = 'thingd', detail = 'etail' WHERE sequence = $A", 0},
      {"UPDATE audit SET create_time = create_time - 1 WHERE sequence = $A", 0},
      {"UPDATE audit SET proof = '' WHERE sequence <= $A", 0},
      {"DELETE FROM audit WHERE sequence BETWEEN $A AND $B", 0},
      {"DELETE FROM audit WHERE sequence <= $A", 0},
      {renumber("CASE WHEN sequence > $A THEN sequence - 1 ELSE sequence END", "sequence <> $A"),
       kLongestBurst},
      {renumber("CASE sequence WHEN $A THEN $B WHEN $B THEN $A ELSE sequence END"), kLongestBurst},
      {renumber("CASE sequence WHEN $A THEN $A + 1 WHEN $A + 1 THEN $A ELSE sequence END"),
       kLongestBurst},
      {renumber("CASE WHEN sequence >= $B THEN sequence + 1 ELSE sequence END") + copy, 0, true},
      {"DELETE FROM audit WHERE sequence = $B;" + copy, 0, true},
      {absl::StrReplaceAll(copy, {{"$B", "$END"}}), 0},
  };
  for (size_t round = 0; round < std::size(kinds) * (on_postgres() ? 2 : 8); round++) {
    const Tampering& kind = kinds[round % std::size(kinds)];
    const int64_t a = Between(2, last - 2);
    const int64_t b = Between(a + 1, last - 1);
    const std::string script = absl::StrCat(
        renumber("sequence"), "DELETE FROM audit_ends; INSERT INTO audit_ends SELECT * FROM ",
        Between(0, 1) == 0 ? "ends;" : "early_ends;",
        absl::StrReplaceAll(kind.script, {{"$A", std::to_string(a)},
                                          {"$B", std::to_string(b)},
                                          {"$END", std::to_string(last + 1)}}));
    SCOPED_TRACE(script);
    Tamper(script);
    OpenStore();
    AddBursts(static_cast<int>(Between(0, 2)));
    const int64_t place = kind.script.find("$END") != std::string::npos ? last + 1
                          : kind.is_at_b                                ? b
                                                                        : a;
    EXPECT_TRUE(std::ranges::any_of(
        Verify(WithPages(Between(1, 30), kLongestBurst + 2)), [&](const AuditProblem& found) {
          return found.first - kind.slack <= place && place <= found.last + kind.slack;
        }));
  }
}

TEST_F(AuditChainTest, OnlyACheckpointShowsThatTheLogWasPutBackWithItsHead) {
  AddBursts(2);
  ASSERT_EQ(Outcome(store_->SaveAuditHead()), "OK");
  const int64_t early = store_->audit_chain().reached().sequence;
  Sql("CREATE TABLE early_ends AS SELECT * FROM audit_ends");
  Add(2);
  ASSERT_THAT(Verify(), testing::IsEmpty());
  store::AuditCheck check;
  check.checkpoint = reached_;
  Tamper(absl::StrCat("DELETE FROM audit WHERE sequence > ", early,
                      "; DELETE FROM audit_ends; INSERT INTO audit_ends SELECT * FROM early_ends"));
  OpenStore();
  EXPECT_THAT(Verify(), testing::IsEmpty());
  EXPECT_THAT(Verify(check), testing::ElementsAre(
                                 testing::FieldsAre(AuditProblem::kCutOff, early + 1, early + 2)));
  Add(5);
  EXPECT_THAT(Verify(check), testing::ElementsAre(testing::FieldsAre(AuditProblem::kNotCheckpoint,
                                                                     early + 2, early + 2)));
}

TEST_F(AuditChainTest, ALostHeadIsNotMadeAnew) {
  AddBursts(3);
  Tamper("DELETE FROM audit WHERE sequence > 2; DELETE FROM audit_ends");
  for (int start = 0; start < 2; start++) {
    OpenStore();
    EXPECT_THAT(Verify(), testing::Not(testing::IsEmpty()));
    AddBursts(1);
    ASSERT_EQ(Outcome(store_->SaveAuditHead()), "OK");
  }
}

TEST_F(AuditChainTest, NothingFollowsAnEntryThatAFailoverLost) {
  if (!on_postgres()) GTEST_SKIP() << "needs PostgreSQL";
  ASSERT_EQ(Outcome(store_->Refresh()), "OK");
  Add(2);
  ASSERT_EQ(Outcome(store_->SaveAuditHead()), "OK");
  if (store_->audit_chain().last_read().first != std::stoll(Select("SELECT COUNT(*) FROM audit"))) {
    ASSERT_EQ(Outcome(store_->Refresh()), "OK");  // The machine was too slow to read ahead.
  }
  Sql("DELETE FROM audit WHERE actor = 'tester'");
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  const absl::Status written = store_->Write(store::Scope::Nothing(), [](store::Transaction& tx) {
    tx.Audit({"tester", "thing.change", "thing", "detail"});
    return absl::OkStatus();
  });
  EXPECT_EQ(written, store::Outdated());
  EXPECT_EQ(Select("SELECT COUNT(*) FROM audit WHERE actor = 'tester'"), "0");
  EXPECT_EQ(store_->Refresh(), store::Outdated());
}

TEST_F(AuditChainTest, RetentionDoesNotBelieveAnEditedTime) {
  config_.audit_retention = std::chrono::hours(1);
  OpenStore();
  AddBursts(4);
  const std::string count = Select("SELECT COUNT(*) FROM audit");
  Sql("UPDATE audit SET create_time = 1 WHERE sequence < 5");
  ASSERT_EQ(Outcome(store::PruneAudit(*store_)), "OK");
  EXPECT_EQ(Select("SELECT COUNT(*) FROM audit"), count);
}

TEST_F(AuditChainTest, RetentionPassesAWriteOfMoreEntriesThanItReadsAtATime) {
  config_.audit_retention = std::chrono::seconds(0);
  OpenStore();
  Add(4100);
  ASSERT_EQ(Outcome(store_->Refresh()), "OK");
  Add(1);
  ASSERT_EQ(Outcome(store_->Refresh()), "OK");
  absl::SleepFor(absl::Milliseconds(5));  // All are then old.
  ASSERT_EQ(Outcome(store::PruneAudit(*store_)), "OK");
  EXPECT_EQ(Select("SELECT COUNT(*) FROM audit WHERE action = 'thing.change'"), "1");
  EXPECT_THAT(Verify(), testing::IsEmpty());
}

}  // namespace
}  // namespace curvet::test
