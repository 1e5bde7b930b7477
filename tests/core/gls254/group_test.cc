#include "core/gls254/api.h"
#include "support/integers.h"

namespace curvet::test::gls254_model {
namespace {

constexpr const char* kGenerator =
    "797d4a56f3e74d615aad09b2f7dd600af7f64865a867c511262181889b6cc133";

Bytes Ecdh(const Bytes& key, const Bytes& peer, curvet_status expected = CURVET_OK) {
  Bytes secret(32, 1);
  EXPECT_EQ(curvet_gls254_ecdh(secret.data(), key.data(), peer.data()), expected);
  return secret;
}

TEST(Gls254, TheGeneratorHasItsKnownEncodingAndOrder) {
  EXPECT_EQ(ToHex(Compress(Generator())), kGenerator);
  EXPECT_EQ(ToHex(Mulgen(Scalar(1))), kGenerator);
  EXPECT_FALSE(Multiply(Order(), Generator()));
}

TEST(Gls254, ProductsMatchTheModel) {
  Random random(1);
  const mpz_class largest = (mpz_class(1) << 256) - 1;
  Point point = Generator();
  for (const mpz_class& k : {Uniform(random, 256), Uniform(random, 256), largest, Mu()}) {
    const Point product = Multiply(k, point);
    EXPECT_EQ(Mul(Compress(point), Scalar(k)), Compress(product)) << k;
    point = product;
  }
}

// Scalars m + n mu with small m and n end in a doubling, or in the neutral.
TEST(Gls254, TheLastAdditionIsComplete) {
  constexpr int kReach = 16;
  const Point turned = Multiply(Mu(), Generator());
  Point row = Negate(Multiply(kReach, Add(Generator(), turned)));
  for (int m = -kReach; m <= kReach; m++, row = Add(row, Generator())) {
    Point expected = row;
    for (int n = -kReach; n <= kReach; n++, expected = Add(expected, turned)) {
      const Bytes k = Scalar((m + n * Mu() + 32 * Order()) % Order());
      EXPECT_EQ(Mul(FromHex(kGenerator), k, expected ? CURVET_OK : CURVET_BAD_SCALAR),
                Compress(expected))
          << m << " " << n;
    }
  }
}

// The generator's tables add the top digit last. These scalars are twice that digit's multiple.
TEST(Gls254, TheLastAdditionOfTheGeneratorIsComplete) {
  for (int m = -7; m <= 7; m += 2) {
    for (int n = -7; n <= 7; n += 2) {
      const Bytes k = Scalar(((m + n * Mu() + 8 * Order()) << 127) % Order());
      EXPECT_EQ(Mulgen(k), Mul(FromHex(kGenerator), k)) << m << " " << n;
    }
  }
}

TEST(Gls254, ScalarsAreReadModuloTheOrder) {
  Random random(2);
  for (int i = 0; i < 200; i++) {
    const mpz_class k = UniformOrRuns(random, 256);
    if (k == 0) continue;
    EXPECT_EQ(Mulgen(Scalar(k)), Mul(FromHex(kGenerator), Scalar(k % Order()))) << k;
  }
  for (int i = 0; i < 8; i++) {
    const Bytes multiple = Scalar(i * Order());
    EXPECT_EQ(Mulgen(multiple, CURVET_BAD_SCALAR), Bytes(32));
    EXPECT_EQ(Ecdh(multiple, FromHex(kGenerator), CURVET_BAD_SCALAR), Bytes(32));
    EXPECT_EQ(ToHex(Mulgen(Scalar(i * Order() + 1))), kGenerator);
  }
}

TEST(Gls254, BadPointsAreRefused) {
  Bytes first_spare = FromHex(kGenerator), second_spare = first_spare;
  first_spare[15] |= 0x80;
  second_spare[31] |= 0x80;
  for (const Bytes& point : {Bytes(32), Store(kOne), Bytes(32, 0xFF), first_spare, second_spare}) {
    EXPECT_EQ(Mul(point, Scalar(1), CURVET_BAD_POINT), Bytes(32));
    EXPECT_EQ(Mul(point, Scalar(0), CURVET_BAD_POINT), Bytes(32));
    EXPECT_EQ(Ecdh(Scalar(1), point, CURVET_BAD_POINT), Bytes(32));
  }
}

TEST(Gls254, BothSidesOfEcdhAgree) {
  Random random(3);
  const Bytes a = random.Take(32), b = random.Take(32);
  EXPECT_EQ(Ecdh(a, Mulgen(b)), Ecdh(b, Mulgen(a)));
  EXPECT_EQ(Ecdh(a, Mulgen(b)),
            Shake256(Join({FromText("curvet gls254 ecdh v1"), Mul(Mulgen(a), b)})));
}

// Every output and status for one input, which is a point only half of the time.
Bytes Exercise(const Bytes& point, const Bytes& other) {
  Bytes product(32), key(32), made(64), encoded(64), decoded(32);
  const int statuses[] = {
      curvet_gls254_mul(product.data(), point.data(), other.data()),
      curvet_gls254_uniform_keygen(key.data(), made.data(), nullptr, point.data()),
      curvet_gls254_uniform_encode(encoded.data(), point.data(), other.data())};
  curvet_gls254_uniform_decode(decoded.data(), Join({point, other}).data());
  return Join({product, key, made, encoded, decoded, Bytes(statuses, statuses + 3)});
}

TEST(Gls254, BackEndsAgree) {
  const unsigned features = curvet_cpu_features();
  if ((features & CURVET_CPU_CLMUL) == 0) GTEST_SKIP() << "only the portable back end is in use";
  Random random(4);
  for (int i = 0; i < 200; i++) {
    const Bytes point = Store(Load(Scalar(UniformOrRuns(random, 256)).data()));
    const Bytes other = Scalar(UniformOrRuns(random, 256)), tuned = Exercise(point, other);
    curvet_cpu_use(CURVET_CPU_PORTABLE);
    EXPECT_EQ(Exercise(point, other), tuned) << ToHex(point) << " " << ToHex(other);
    curvet_cpu_use(features);
  }
}

}  // namespace
}  // namespace curvet::test::gls254_model
