#include "rpc/rate_limiter.h"

#include <gtest/gtest.h>

namespace curvet {
namespace {

using namespace std::chrono_literals;

class RateLimiterTest : public testing::Test {
 protected:
  int Admitted(const std::string& address, int tries) {
    int admitted = 0;
    for (int i = 0; i < tries; i++)
      admitted += limiter_.Admit(*IpAddress::Parse(address), now_).ok();
    return admitted;
  }

  RpcSettings limits_;
  RateLimiter limiter_{limits_};
  RateLimiter::Clock::time_point now_{1h};
};

TEST_F(RateLimiterTest, AnAddressGetsItsBurstAndThenItsRate) {
  EXPECT_EQ(Admitted("192.0.2.1", 600), 500);
  now_ += 2s;
  EXPECT_EQ(Admitted("192.0.2.1", 600), 100);
  now_ += 1h;
  EXPECT_EQ(Admitted("192.0.2.1", 600), 500);
}

TEST_F(RateLimiterTest, RefusedCallsTakeNothingFromOthers) {
  EXPECT_EQ(Admitted("192.0.2.1", 5000), 500);
  EXPECT_EQ(Admitted("192.0.2.2", 500), 500);
  EXPECT_EQ(Admitted("192.0.2.3", 500), 5);  // a quiet address's overdraft
  now_ += 100ms;
  EXPECT_EQ(Admitted("192.0.2.3", 500), 95);
}

TEST_F(RateLimiterTest, AFloodFromThousandsOfAddressesKeepsNoQuietOneOut) {
  const auto address = [](int i) { return "2001:db8:" + std::to_string(i) + "::1"; };
  constexpr int kFlooders = 2000;
  int admitted = 0;
  for (int step = 0; step < 10'000; step++, now_ += 10ms) {
    for (int i = 0; i < 30; i++) admitted += Admitted(address((30 * step + i) % kFlooders), 1);
    // The flooders are quiet too, until each has had a few calls.
    if (step >= 3000 && step % 100 == 0) {
      ASSERT_EQ(Admitted(address(kFlooders + step / 100), 5), 5) << step;
      admitted += 5;
    }
  }
  EXPECT_NEAR(admitted, 101'000, 1000);
}

TEST_F(RateLimiterTest, QuietAddressesTogetherGetNoMoreThanTheRate) {
  int next = 0;
  const auto crowd = [&] {
    int admitted = 0;
    for (int i = 0; i < 3000; i++)
      admitted += Admitted("2001:db8:" + std::to_string(next++) + "::", 1);
    return admitted;
  };
  EXPECT_EQ(crowd(), 2000);
  now_ += 1s;
  EXPECT_EQ(crowd(), 1000);
}

TEST_F(RateLimiterTest, OneIpv6SiteGetsAQuarterOfTheRate) {
  int next = 0;
  const auto flood = [&] {
    int admitted = 0;
    for (int i = 0; i < 3000; i++)
      admitted += Admitted("2001:db8:0:" + std::to_string(next++) + "::", 1);
    return admitted;
  };
  EXPECT_EQ(flood(), 750);
  now_ += 1s;
  EXPECT_EQ(flood(), 250);
  EXPECT_EQ(Admitted("2001:db8:1::1", 500), 500);
}

TEST_F(RateLimiterTest, KnownClientsHaveAShareThatNoFloodTakes) {
  for (int i = 0; i < 3000; i++) Admitted("2001:db8:" + std::to_string(i) + "::", 1);
  ASSERT_EQ(Admitted("192.0.2.1", 1), 0);
  limiter_.Expect(*IpAddress::Parse("192.0.2.1"), "ada", now_);
  EXPECT_EQ(Admitted("192.0.2.1", 100), 5);
  int admitted = 0;
  for (int i = 0; i < 1000; i++) admitted += limiter_.AdmitKnown(std::to_string(i), now_);
  EXPECT_EQ(admitted, 245);
}

TEST(IpRange, HoldsWhatItsPrefixSays) {
  const auto holds = [](const char* range, const char* address) {
    return IpRange::Parse(range)->Contains(*IpAddress::Parse(address));
  };
  EXPECT_TRUE(holds("172.16.0.0/12", "172.31.255.255"));
  EXPECT_FALSE(holds("172.16.0.0/12", "172.32.0.0"));
  EXPECT_TRUE(holds("2001:db8::/33", "2001:db8:7fff::1"));
  EXPECT_FALSE(holds("2001:db8::/33", "2001:db8:8000::"));
  for (const char* bad :
       {"10.0.0.1/8", "10.0.0.0/33", "10.0.0.0/", "0.0.0.0/0", "::/0", "::/129", "/8"})
    EXPECT_FALSE(IpRange::Parse(bad)) << bad;
}

TEST_F(RateLimiterTest, AnIpv6NetworkIsOneAddress) {
  EXPECT_EQ(Admitted("2001:db8::1", 500), 500);
  EXPECT_EQ(Admitted("2001:db8::ffff:2", 1), 0);
  EXPECT_EQ(Admitted("2001:db8:0:1::1", 1), 1);
}

}  // namespace
}  // namespace curvet
