#include <deque>

#include "base/processors.h"
#include "server/rpc/probe_fixture.h"

namespace curvet {
namespace {

struct TestCall final : Call {
  bool CallerHasLeft() const override { return cancelled; }
  void Finish(absl::StatusOr<std::string> response) override {
    status = response.status();
    finished = true;
  }
  std::string Reason() const {
    if (!Eventually([this] { return finished.load(); })) return "never finished";
    return status.ok() ? "OK" : ReasonOf(status);
  }

  std::atomic<bool> cancelled = false, finished = false;
  absl::Status status;
};

class DispatcherTest : public ProbeFixture {
 protected:
  void TearDown() override {
    released_ = true;
    if (dispatcher_) dispatcher_->Stop();
  }

  absl::StatusOr<Admission> Admit(const std::string& method, const char* peer = "127.0.0.1",
                                  const char* forwarded_for = "") {
    return dispatcher_->Admit({"/curvet.v1.ProbeService/" + method, "bearer  " + token_,
                               forwarded_for, *IpAddress::Parse(peer)});
  }

  TestCall& Submit(const std::string& method, const std::string& text) {
    TestCall& call = calls_.emplace_back();
    call.admission = Admit(method).value();
    call.encoding = Encoding::kJson;
    call.deadline = deadline_;
    call.request = R"({"text":")" + text + R"("})";
    dispatcher_->Submit(call);
    return call;
  }

  void OccupySlowThreads() {
    for (int i = 1; i <= std::max<int>(2, ProcessorCount() / 2); i++) {
      Submit("EchoSlowly", "wait");
      ASSERT_TRUE(Eventually([&] { return handled_ == i; }));
    }
  }

  std::deque<TestCall> calls_;
  std::string token_ = "good";
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::time_point::max();
};

TEST_F(DispatcherTest, AMethodWithoutAPermissionStopsTheStart) {
  table_.Rpc("ProbeService/Unguarded", kQuick, this, &ProbeFixture::Echo);
  EXPECT_EQ(CreateDispatcher().message(), "ProbeService/Unguarded declares no permission");
}

TEST_F(DispatcherTest, AnUndeclaredMethodStopsTheStart) {
  table_.Rpc("ProbeService/Missing", kQuick, this, &ProbeFixture::Echo);
  EXPECT_EQ(CreateDispatcher().message(), "ProbeService/Missing is not in the API");
}

TEST_F(DispatcherTest, APolicyThatDoesNotFitItsPermissionStopsTheStart) {
  const auto fault = [&](std::string_view permission, Policy policy) {
    Endpoints endpoints;
    endpoints.Accept(*this);
    endpoints.Route("GET", "/", permission, policy, [](auto&&...) { return HttpResponse(); });
    return std::string(Dispatcher::Create(endpoints, config_, metrics_).status().message());
  };
  EXPECT_EQ(fault(kAnonymousPermission, kLaterStep), "");
  EXPECT_EQ(fault(kAnonymousPermission, kWaitsForDisk),
            "GET / must have a rate class if it needs no token, and only then");
  EXPECT_EQ(fault("probes.send", kDocument),
            "GET / must have a rate class if it needs no token, and only then");
  EXPECT_EQ(fault(kAnonymousPermission, {Queue::kSigning, Rate::kDocument}),
            "GET / needs no token, so it must be unary and use the anonymous queue");
  EXPECT_EQ(fault(kAccountPermission, kQuick), "GET / needs exactly one kind of credential");
}

TEST_F(DispatcherTest, AFullQueueRefusesAndLeavesTheOthersAlone) {
  config_.queued_calls = 2;
  ASSERT_TRUE(CreateDispatcher().ok());
  OccupySlowThreads();
  Submit("EchoSlowly", "");
  TestCall& last = Submit("EchoSlowly", "");
  EXPECT_EQ(Submit("EchoSlowly", "").Reason(), "QUEUE_FULL");
  EXPECT_EQ(Submit("Echo", "").Reason(), "OK");
  EXPECT_EQ(Submit("StartAnonymously", "").Reason(), "OK");
  released_ = true;
  EXPECT_EQ(last.Reason(), "OK");
}

TEST_F(DispatcherTest, OneTokenTakesNeitherAllThreadsNorAllPlaces) {
  config_.queued_calls = 2;
  ASSERT_TRUE(CreateDispatcher().ok());
  OccupySlowThreads();
  TestCall& older = Submit("EchoSlowly", "");
  TestCall& newer = Submit("EchoSlowly", "");
  token_ = "good too";
  EXPECT_EQ(Submit("EchoSlowly", "").Reason(), "OK");
  EXPECT_EQ(newer.Reason(), "QUEUE_FULL");
  EXPECT_FALSE(older.finished);
}

TEST_F(DispatcherTest, ACallThatNeedsTimeLeavesTheSigningQueue) {
  ASSERT_TRUE(CreateDispatcher().ok());
  std::vector<TestCall*> slow;
  for (size_t i = 0; i < 2 * ProcessorCount() + 4; i++) {
    for (const char* text : {"read", "grind"}) slow.push_back(&Submit("Echo", text));
  }
  EXPECT_EQ(Submit("Echo", "").Reason(), "OK");
  EXPECT_FALSE(slow[0]->finished || slow[1]->finished);
  released_ = true;
  for (const TestCall* call : slow) EXPECT_EQ(call->Reason(), "OK");
  EXPECT_EQ(handled_, std::ssize(slow) + 1);
}

TEST_F(DispatcherTest, ACallPastItsDeadlineIsNotHandled) {
  ASSERT_TRUE(CreateDispatcher().ok());
  deadline_ = std::chrono::steady_clock::now();
  EXPECT_EQ(Submit("Echo", "").Reason(), "TIMEOUT");
  EXPECT_EQ(handled_, 0);
}

TEST_F(DispatcherTest, WorkEndsWhenTheTimeToStopIsUp) {
  ASSERT_TRUE(CreateDispatcher().ok());
  OccupySlowThreads();
  dispatcher_->GiveUpAt(std::chrono::steady_clock::now());
  EXPECT_EQ(calls_[0].Reason(), "STOPPING");
}

TEST_F(DispatcherTest, AQueueIsBoundedInBytesToo) {
  config_.buffered_bytes = 1000;
  ASSERT_TRUE(CreateDispatcher().ok());
  OccupySlowThreads();
  EXPECT_FALSE(Submit("EchoSlowly", std::string(600, 'a')).finished);
  EXPECT_EQ(Submit("EchoSlowly", std::string(600, 'a')).Reason(), "QUEUE_FULL");
}

TEST_F(DispatcherTest, ACallCancelledInTheQueueIsNotHandled) {
  ASSERT_TRUE(CreateDispatcher().ok());
  OccupySlowThreads();
  int before = handled_;
  TestCall& call = Submit("EchoSlowly", "");
  call.cancelled = true;
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  released_ = true;
  EXPECT_EQ(call.Reason(), "CANCELLED");
  EXPECT_EQ(handled_, before);
}

TEST_F(DispatcherTest, AnUnplannedFailureShowsTheCallerNothing) {
  ASSERT_TRUE(CreateDispatcher().ok());
  for (const char* text : {"fail", "throw"}) {
    TestCall& call = Submit("Echo", text);
    EXPECT_EQ(call.Reason(), "INTERNAL");
    EXPECT_EQ(call.status.ToString().find("private"), std::string::npos);
  }
}

TEST_F(DispatcherTest, WithoutTlsOnlyProxiesMayCallFromOutside) {
  config_.trusted_proxies = {*IpRange::Parse("192.0.2.1")};
  ASSERT_TRUE(CreateDispatcher().ok());
  EXPECT_TRUE(Admit("Echo", "::ffff:192.0.2.1").ok());
  EXPECT_TRUE(Admit("Echo", "::1").ok());
  EXPECT_EQ(ReasonOf(Admit("Echo", "192.0.2.2", "192.0.2.1").status()), "TLS_REQUIRED");
}

TEST_F(DispatcherTest, TheClientIsTheLastHopThatIsNoProxy) {
  config_.trusted_proxies = {*IpRange::Parse("192.0.2.0/30")};
  config_.address_login_burst = config_.address_logins_per_second = 1;
  ASSERT_TRUE(CreateDispatcher().ok());
  EXPECT_TRUE(Admit("StartAnonymously", "192.0.2.1", "198.51.100.7, 192.0.2.2").ok());
  EXPECT_FALSE(Admit("StartAnonymously", "192.0.2.2", "203.0.113.9, 198.51.100.7:443").ok());
  EXPECT_TRUE(Admit("StartAnonymously", "192.0.2.2", "198.51.100.7, 203.0.113.9").ok());
}

}  // namespace
}  // namespace curvet
