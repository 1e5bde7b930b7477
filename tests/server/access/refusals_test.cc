#include "access/refusals.h"

#include <nlohmann/json.hpp>

#include "../deployment.h"
#include "store/audit.h"

namespace curvet::test {
namespace {

class RefusalsTest : public DeploymentTest {
 protected:
  struct Written {
    int64_t entries = 0;
    int64_t calls = 0;
  };

  void SetUp() override {
    OpenStore();
    refusals_.emplace(*store_);
  }

  void Refuse(const std::string& token, const std::string& key) {
    refusals_->Add({token, "SigningService/Sign", key, "KEY_NOT_ALLOWED", {}});
  }

  absl::Status FlushASecondLater() { return refusals_->Flush(now_ += std::chrono::seconds(1)); }

  // By token, and under "" for all.
  std::map<std::string, Written> ReadWritten() {
    const auto entries =
        store_->ReadValue([](store::Transaction& tx) { return ListAudit(tx.sql, 0, 100'000); });
    std::map<std::string, Written> written;
    for (const store::AuditEntry& entry : *entries) {
      if (entry.change.action != kRefusalAction) continue;
      for (Written* sum : {&written[entry.change.actor], &written[""]}) {
        sum->entries++;
        sum->calls += nlohmann::json::parse(entry.change.detail)["count"].get<int64_t>();
      }
    }
    return written;
  }

  std::optional<Refusals> refusals_;
  Refusals::Clock::time_point now_ = Refusals::Clock::now();
};

TEST_F(RefusalsTest, AFloodIsCountedAndHidesNoOtherToken) {
  for (int second = 0; second < 600; second++) {
    for (int i = 0; i < 20; i++) Refuse("noisy", std::to_string(20 * second + i));
    if (second == 599) Refuse("quiet", "key");
    ASSERT_EQ(Outcome(FlushASecondLater()), "OK");
  }
  EXPECT_EQ(ReadWritten()["quiet"].calls, 1);
  EXPECT_LE(ReadWritten()["noisy"].entries, 10 * 10 + 20 + 11);
  refusals_.reset();
  EXPECT_EQ(ReadWritten()["noisy"].calls, 600 * 20);
}

TEST_F(RefusalsTest, ManyTokensAreBoundedTogether) {
  for (int second = 0; second < 120; second++) {
    for (int i = 0; i < 700; i++) Refuse(std::to_string(i), "key");
    ASSERT_EQ(Outcome(FlushASecondLater()), "OK");
  }
  EXPECT_LE(ReadWritten()[""].entries, 2 * 600 + 1200 + 501);
  refusals_.reset();
  EXPECT_EQ(ReadWritten()[""].calls, 120 * 700);
  EXPECT_EQ(ReadWritten()["*"].calls, 120 * 200);
}

TEST_F(RefusalsTest, TheTokensOfOneRoleLeaveRoomForOthers) {
  for (int i = 0; i < 1000; i++) Refuse("workload:ci:job:" + std::to_string(i), "key");
  Refuse("workload:web:pod", "key");
  ASSERT_EQ(Outcome(FlushASecondLater()), "OK");
  EXPECT_EQ(ReadWritten()["workload:web:pod"].calls, 1);
  EXPECT_EQ(ReadWritten()["workload:ci:*"].calls, 950);
}

TEST_F(RefusalsTest, CountsOutlastAFailedWriteAndAnyKeyCanBeWritten) {
  Refuse("token", "caf\xc3\xa9\xff" + std::string(1000, 'x'));
  Sql("ALTER TABLE audit RENAME TO away");
  EXPECT_NE(Outcome(FlushASecondLater()), "OK");
  Sql("ALTER TABLE away RENAME TO audit");
  ASSERT_EQ(Outcome(FlushASecondLater()), "OK");
  EXPECT_EQ(Select("SELECT subject FROM audit WHERE actor = 'token'"), "caf\xc3\xa9");
}

}  // namespace
}  // namespace curvet::test
