// How old an issuer's keys may grow, under a clock that the tests move.
#include "access/workloads/issuers.h"

#include <gtest/gtest.h>

#include <atomic>

#include "base/turn.h"

namespace curvet::workloads {
namespace {

class IssuersTest : public testing::Test {
 protected:
  static v1::RoleSpec SpecOf(const std::string& host) {
    v1::RoleSpec spec;
    spec.set_issuer("https://" + host);
    return spec;
  }

  void Pass(int minutes) { minutes_ += minutes; }

  bool Knows(const std::string& kid) {
    const auto keys = issuers_->KeysOf(live_, kid);
    return keys.ok() && (*keys)->Has(kid);
  }

  // Waits for a fetch in the background. Asking without a `kid` causes none for a new key.
  void AwaitKey(const std::string& kid) {
    for (int i = 0; i < 30'000; i++) {
      if (issuers_->KeysOf(live_, "").value()->Has(kid)) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    FAIL() << "no fetch brought " << kid;
  }

  // A host that starts with "silent" never answers. The other has one key, named by `version_`.
  absl::StatusOr<std::string> Answer(const std::string& url, const std::stop_token& stop) {
    if (url.starts_with("https://silent")) {
      ++silent_fetches_;
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait(lock, stop, [] { return false; });
      return absl::UnavailableError("stopped");
    }
    if (is_down_) return absl::UnavailableError("down");
    if (!url.ends_with("/keys")) {
      return R"({"issuer": "https://live", "jwks_uri": "https://live/keys"})";
    }
    // The key of RFC 8037, appendix A.2.
    return R"({"kty": "OKP", "crv": "Ed25519", "x": "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo",
               "kid": ")" +
           std::to_string(version_) + "\"}";
  }

  const v1::RoleSpec live_ = SpecOf("live");
  std::atomic<int> minutes_ = 1, version_ = 1, silent_fetches_ = 0;
  std::atomic<bool> is_down_ = false;
  std::unique_ptr<Issuers> issuers_ = std::make_unique<Issuers>(
      [this](const std::string& url, const std::string&, size_t, const std::stop_token& stop) {
        return Answer(url, stop);
      },
      [this] { return Issuers::Clock::time_point(std::chrono::minutes(minutes_.load())); });
};

TEST_F(IssuersTest, AWithdrawnKeyGoesAtTheNextRefresh) {
  ASSERT_TRUE(Knows("1"));
  version_ = 2;
  Pass(6);
  EXPECT_TRUE(Knows("1"));
  issuers_->KeepFresh(live_);
  AwaitKey("2");
  EXPECT_FALSE(Knows("1"));
}

TEST_F(IssuersTest, TheKeysOfAnIssuerThatIsDownServeForAnHour) {
  ASSERT_TRUE(Knows("1"));
  is_down_ = true;
  Pass(59);
  EXPECT_TRUE(Knows("1"));
  Pass(1);
  EXPECT_TRUE(absl::IsUnavailable(issuers_->KeysOf(live_, "1").status()));
  EXPECT_TRUE(absl::IsUnavailable(issuers_->KeysOf(live_, "").status()));
}

TEST_F(IssuersTest, SilentIssuersTakeFewThreadsAndKeepNoWithdrawnKeyAlive) {
  ASSERT_TRUE(Knows("1"));
  version_ = 2;
  Pass(10);
  for (int i = 0; i < 200; i++) issuers_->KeepFresh(SpecOf("silent" + std::to_string(i)));
  issuers_->KeepFresh(live_);
  AwaitKey("2");
  issuers_.reset();
  EXPECT_EQ(silent_fetches_, 64);
}

TEST_F(IssuersTest, LoginsStartBoundedFetches) {
  // A caller who has left waits for none.
  const auto has_left = [] { return absl::CancelledError(); };
  const Turn turn(Turn::kWaiting, has_left);
  for (int i = 0; i < 400; i++) {
    const v1::RoleSpec spec = SpecOf("silent" + std::to_string(i / 2));
    EXPECT_TRUE(absl::IsUnavailable(issuers_->KeysOf(spec, "1").status()));
  }
  issuers_.reset();
  EXPECT_EQ(silent_fetches_, 128);
}

}  // namespace
}  // namespace curvet::workloads
