#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "access/caller.h"
#include "api/dispatcher.h"
#include "probe.pb.h"

namespace curvet {

template <class Condition>
bool Eventually(Condition condition) {
  for (int i = 0; i < 10'000 && !condition(); i++)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

// A dispatcher for ProbeService. A probe's text tells the handler how to misbehave.
class ProbeFixture : public testing::Test, public Authenticator {
 public:
  absl::StatusOr<Caller> Authenticate(std::string_view token,
                                      std::string_view permission) override {
    if (permission == kAnonymousPermission || (token == "good" && !revoked_)) return Caller();
    return Error(absl::StatusCode::kUnauthenticated, "TOKEN_INVALID", "no");
  }

  bool Recognizes(std::string_view token) override { return token == "good"; }

  absl::StatusOr<v1::Probe> Echo(const Caller&, const v1::Probe& probe,
                                 const Cancellation& cancellation) {
    handled_++;
    if (probe.text() == "fail") return absl::DataLossError("a private detail");
    if (probe.text() == "throw") throw std::runtime_error("a private detail");
    if (probe.text() == "wait") Eventually([&] { return released_ || cancellation.IsCancelled(); });
    if (probe.text() == "persist") Eventually([&] { return released_.load(); });
    if (cancellation.IsCancelled()) saw_cancellation_ = true;
    return probe;
  }

 protected:
  ProbeFixture() {
    table_.Add("ProbeService/Echo", Queue::kSigning, this, &ProbeFixture::Echo);
    table_.Add("ProbeService/EchoSlowly", Queue::kSlow, this, &ProbeFixture::Echo);
    table_.Add("ProbeService/EchoEach", Queue::kSigning, this, &ProbeFixture::Echo);
    table_.Add("ProbeService/StartAnonymously", Queue::kAnonymous, this, &ProbeFixture::Echo);
  }

  absl::Status CreateDispatcher() {
    ASSIGN_OR_RETURN(dispatcher_, Dispatcher::Create(table_, *this, config_, metrics_));
    return absl::OkStatus();
  }

  std::atomic<int> handled_ = 0;
  std::atomic<bool> released_ = false, revoked_ = false, saw_cancellation_ = false;
  Config config_;
  Metrics metrics_;
  MethodTable table_;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace curvet
