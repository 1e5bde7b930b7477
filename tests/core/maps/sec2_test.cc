// The field of secp256k1, and RFC 9380's suites for it and for P-256.
#include "core/maps/support.h"
#include "curvet/p256.h"

extern "C" {
#include "p256/maps.h"
#include "secp256k1/field.h"
}

namespace curvet::test::maps {
namespace {

const Curve kP256{
    mpz_class("ffffffff00000001000000000000000000000000ffffffffffffffffffffffff", 16), -3,
    mpz_class("5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b", 16)};

void ExpectProductAndSquares(const mpz_class& a, const mpz_class& b) {
  const Curve& curve = kSecp256k1;
  fe pair[2] = {Element(a), Element(b)}, product = pair[0];
  curvet_secp256k1_fe_mul(&product, &product, &pair[1]);
  ASSERT_EQ(Integer(product), a * b % curve.p) << a << " " << b;
  curvet_secp256k1_fe_sqr_run(pair, 2, 3);
  ASSERT_EQ(Integer(pair[0]) % curve.p, curve.Power(a, 8)) << a;
  ASSERT_EQ(Integer(pair[1]) % curve.p, curve.Power(b, 8)) << b;
}

TEST(Secp256k1Field, AgreesWithGmp) {
  const mpz_class& p = kSecp256k1.p;
  const mpz_class edges[] = {0, 1, 2, kTwoTo256 - p, p / 2 + 1, p - 1, p, p + 1, kTwoTo256 - 1};
  for (const mpz_class& a : edges) {
    for (const mpz_class& b : edges) ExpectProductAndSquares(a, b);
  }
  Random random(1);
  for (int i = 0; i < 3000; i++) {
    const mpz_class a = UniformOrRuns(random, 256);
    ExpectProductAndSquares(a, UniformOrRuns(random, 256));
  }
}

// A product that is small modulo p takes the last carries of the reduction.
TEST(Secp256k1Field, ReducesProductsNearAMultipleOfP) {
  Random random(2);
  for (size_t i = 0; i < 700; i++) {
    const mpz_class a = Uniform(random, 256), small = Uniform(random, 1 + i % 70);
    ExpectProductAndSquares(a, small * kSecp256k1.Inverse(a) % kSecp256k1.p);
    ExpectProductAndSquares(kSecp256k1.Root(small), a);
  }
}

struct Suite {
  const char* file;
  decltype(&curvet_p256_hash_to_curve) hash;
  const char* symbol;
};

#define SUITE(file, function) {file, function, #function}
constexpr Suite kSuites[] = {
    SUITE("secp256k1_XMD_SHA-256_SSWU_RO_", curvet_secp256k1_hash_to_curve),
    SUITE("secp256k1_XMD_SHA-256_SSWU_NU_", curvet_secp256k1_encode_to_curve),
    SUITE("P256_XMD_SHA-256_SSWU_RO_", curvet_p256_hash_to_curve),
    SUITE("P256_XMD_SHA-256_SSWU_NU_", curvet_p256_encode_to_curve),
};

TEST(Sswu, MatchesRfc9380) {
  SKIP_WITHOUT_VECTORS();
  for (const Suite& suite : kSuites) {
    const Vector file = Vector::Load(std::string("hash-to-curve/") + suite.file + ".json");
    const Bytes dst = FromText(file["dst"].Text());
    for (const Vector& vector : file["vectors"].Items()) {
      const Bytes message = FromText(vector["msg"].Text());
      Bytes point(POINT_SIZE);
      ASSERT_EQ(RUN_AS(suite.hash, suite.symbol, point, message, message.size(), dst, dst.size()),
                CURVET_OK);
      EXPECT_EQ(point,
                Compressed(ToInteger(vector["P"]["x"].Hex()), vector["P"]["y"].Hex().back() & 1))
          << suite.file;
    }
  }
}

TEST(Sswu, LandsOnTheCurveAndRefusesAnEmptyTag) {
  Random random(3);
  for (const Suite& suite : kSuites) {
    const Curve& curve = suite.file[0] == 'P' ? kP256 : kSecp256k1;
    Bytes point(POINT_SIZE);
    for (size_t i = 0; i < 40; i++) {
      const Bytes message = random.Take(i), dst = random.Take(1 + 8 * i);
      ASSERT_EQ(suite.hash(point.data(), message.data(), i, dst.data(), dst.size()), CURVET_OK);
      EXPECT_TRUE(curve.HasX(XOf(point)) && point[0] / 2 == 1) << suite.file;
    }
    EXPECT_EQ(suite.hash(point.data(), nullptr, 0, nullptr, 0), CURVET_BAD_ARGUMENT);
    EXPECT_EQ(point, Bytes(POINT_SIZE));
  }
}

Bytes MapToP256(const std::vector<mpz_class>& elements) {
  fe u[2] = {};
  for (size_t i = 0; i < elements.size(); i++)
    u[i] = Element(kP256.Reduce(elements[i] * kTwoTo256));
  Bytes point(POINT_SIZE);
  curvet_p256_map_sswu(point.data(), u, elements.size());
  return point;
}

Bytes MapToSecp256k1(const std::vector<mpz_class>& elements) {
  const fe u[2] = {Element(kSecp256k1.Reduce(elements.front())),
                   Element(kSecp256k1.Reduce(elements.back()))};
  Bytes point(POINT_SIZE);
  curvet_secp256k1_map_sswu(point.data(), u, elements.size());
  return point;
}

// The exceptional inputs are 0 and the roots of -1 / Z. All three give x = B / (Z A).
TEST(Sswu, MapsTheExceptionalInputsOfP256) {
  const mpz_class x = kP256.Reduce(kP256.b * kP256.Inverse(30)),
                  root = kP256.Root(kP256.Inverse(10));
  ASSERT_EQ(kP256.Reduce(10 * root * root), 1);
  for (const mpz_class& u : {mpz_class(0), root, mpz_class(kP256.p - root)}) {
    EXPECT_EQ(MapToP256({u}), Compressed(x, u % 2 == 1));
  }
}

TEST(Sswu, MapsTheExceptionalInputsOfSecp256k1) {
  // From @noble/curves' mapToCurve.
  const Bytes even = FromHex("03bf6ce2abc92f03c7abfb18752134acc036b8e8ef46a7ed2634a86727c12d6ac1");
  const mpz_class root = kSecp256k1.Root(kSecp256k1.Inverse(11));
  ASSERT_EQ(kSecp256k1.Reduce(11 * root * root), 1);
  for (const mpz_class& u : {mpz_class(0), root, mpz_class(kSecp256k1.p - root)}) {
    EXPECT_EQ(MapToSecp256k1({u}), Compressed(XOf(even), (even[0] + u) % 2 == 1));
  }
}

TEST(Sswu, AddsEqualAndOppositeImages) {
  for (const auto& [curve, map] :
       {std::pair(kP256, &MapToP256), std::pair(kSecp256k1, &MapToSecp256k1)}) {
    EXPECT_EQ(map({5, -5}), Bytes(POINT_SIZE));
    const mpz_class x = XOf(map({5})), rise = 3 * x * x + curve.a;
    EXPECT_EQ(XOf(map({5, 5})),
              curve.Reduce(rise * rise * curve.Inverse(4 * curve.YSquared(x)) - 2 * x));
  }
}

}  // namespace
}  // namespace curvet::test::maps
