#include "api/rate_limiter.h"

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

  Limits limits_;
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
  EXPECT_EQ(Admitted("192.0.2.3", 500), 0);
  now_ += 100ms;
  EXPECT_EQ(Admitted("192.0.2.3", 500), 100);
}

TEST_F(RateLimiterTest, AnIpv6NetworkIsOneAddress) {
  EXPECT_EQ(Admitted("2001:db8::1", 500), 500);
  EXPECT_EQ(Admitted("2001:db8::ffff:2", 1), 0);
  EXPECT_EQ(Admitted("2001:db8:0:1::1", 1), 1);
}

}  // namespace
}  // namespace curvet
