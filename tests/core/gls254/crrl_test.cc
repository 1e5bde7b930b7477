#include "core/gls254/api.h"
#include "peers/peers.h"
#include "support/integers.h"

namespace curvet::test::gls254_model {
namespace {

TEST(Gls254AgainstCrrl, MultiplesOfTheGeneratorAgree) {
  Random random(1);
  for (int i = 0; i < 300; i++) {
    const Bytes k = Scalar(UniformOrRuns(random, 256));
    Bytes expected(32);
    ASSERT_TRUE(peer_crrl_gls254_mul(expected.data(), nullptr, k.data()));
    EXPECT_EQ(Mulgen(k, k == Bytes(32) ? CURVET_BAD_SCALAR : CURVET_OK), expected) << ToHex(k);
  }
}

TEST(Gls254AgainstCrrl, TheSameBytesArePointsAndGiveTheSameProducts) {
  Random random(2);
  int points = 0;
  for (int i = 0; i < 600; i++) {
    Bytes point = Scalar(UniformOrRuns(random, 256)), expected(32);
    if (i % 4 != 0) point = Store(Load(point.data()));
    const Bytes k = random.Take(32);
    const bool valid =
        peer_crrl_gls254_mul(expected.data(), point.data(), k.data()) && point != Bytes(32);
    EXPECT_EQ(Mul(point, k, valid ? CURVET_OK : CURVET_BAD_POINT), expected) << ToHex(point);
    points += valid;
  }
  EXPECT_GT(points, 150);
  EXPECT_LT(points, 450);
}

TEST(Gls254AgainstCrrl, RandomStringsDecodeToPoints) {
  Random random(3);
  for (int i = 0; i < 200; i++) {
    Bytes point(32), same(32);
    curvet_gls254_uniform_decode(point.data(), random.Take(64).data());
    EXPECT_TRUE(peer_crrl_gls254_mul(same.data(), point.data(), Scalar(1).data()));
    EXPECT_EQ(same, point);
    EXPECT_NE(point, Bytes(32));
  }
}

}  // namespace
}  // namespace curvet::test::gls254_model
