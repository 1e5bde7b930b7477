#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "base/turn.h"
#include "probe.pb.h"
#include "rpc/caller.h"
#include "rpc/dispatcher.h"
#include "transport/settings.h"

namespace curvet {

template <class Condition>
bool Eventually(Condition condition) {
  for (int i = 0; i < 10'000 && !condition(); i++)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

// A dispatcher for ProbeService. A probe's text tells the handler how to misbehave.
class ProbeFixture : public testing::Test, public CredentialKind {
 public:
  bool Serves(std::string_view permission) const override { return permission == "probes.send"; }

  absl::StatusOr<Caller> Identify(std::string_view token,
                                  std::string_view /*permission*/) override {
    if (token.starts_with("good") && !revoked_) return Caller();
    return Error(absl::StatusCode::kUnauthenticated, "TOKEN_INVALID", "no");
  }

  bool Recognizes(std::string_view token) override { return token.starts_with("good"); }

  absl::StatusOr<v1::Probe> Echo(const Caller&, const v1::Probe& probe) {
    if (probe.text() == "wait" || probe.text() == "persist" || probe.text().starts_with("compute"))
      RETURN_IF_ERROR(BeforeComputing());
    if (probe.text() == "read") RETURN_IF_ERROR(BeforeWaiting());
    if (probe.text() == "grind") RETURN_IF_ERROR(BeforeLongWork());
    handled_++;
    if (probe.text() == "fail") return absl::DataLossError("a private detail");
    if (probe.text() == "throw") throw std::runtime_error("a private detail");
    if (probe.text() == "wait") Eventually([&] { return released_ || !CheckStillWanted().ok(); });
    if (probe.text() == "persist" || probe.text() == "read" || probe.text() == "grind" ||
        probe.text() == "hang")
      Eventually([&] { return released_.load(); });
    if (!CheckStillWanted().ok()) saw_cancellation_ = true;
    return probe;
  }

 protected:
  ProbeFixture() {
    table_.Accept(*this);
    table_.Rpc("ProbeService/Echo", kQuick, this, &ProbeFixture::Echo);
    table_.Rpc("ProbeService/EchoSlowly", kSlow, this, &ProbeFixture::Echo);
    table_.Rpc("ProbeService/EchoEach", kInstant, this, &ProbeFixture::Echo);
    table_.Rpc("ProbeService/StartAnonymously", kFirstStep, this, &ProbeFixture::Echo);
  }

  absl::Status CreateDispatcher() {
    ASSIGN_OR_RETURN(dispatcher_, Dispatcher::Create(table_, config_, metrics_));
    return absl::OkStatus();
  }

  std::atomic<int> handled_ = 0;
  std::atomic<bool> released_ = false, revoked_ = false, saw_cancellation_ = false;
  TransportSettings config_;
  Metrics metrics_;
  Endpoints table_;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace curvet
