#include "curvet/ristretto255.h"

#include <sodium.h>

#include "support/vectors.h"

namespace curvet::test {
namespace {

using Point = curvet_ristretto255_point;

Bytes Encode(const Point& point) {
  Bytes out(32);
  curvet_ristretto255_point_encode(out.data(), &point);
  return out;
}

Point FromUniform(const Bytes& uniform) {
  Point point;
  curvet_ristretto255_point_from_uniform(&point, uniform.data());
  return point;
}

Bytes SodiumReduce(Bytes integer) {
  integer.resize(64);
  Bytes reduced(32);
  crypto_core_ristretto255_scalar_reduce(reduced.data(), integer.data());
  return reduced;
}

TEST(Ristretto255, MatchesRfc9496) {
  SKIP_WITHOUT_VECTORS();
  const Vector vectors = Vector::Load("ristretto255/rfc9496.json");
  Bytes k(32);
  Point point;
  for (const Vector& multiple : vectors["generator_multiples"].Items()) {
    curvet_ristretto255_point_mulgen(&point, k.data());
    EXPECT_EQ(Encode(point), multiple.Hex());
    ASSERT_EQ(curvet_ristretto255_point_decode(&point, multiple.Hex().data()), CURVET_OK);
    EXPECT_EQ(Encode(point), multiple.Hex());
    k[0]++;
  }
  for (const Vector& invalid : vectors["invalid_encodings"].Items()) {
    Bytes bytes = invalid["encoding"].Hex(), product(32, 1);
    EXPECT_EQ(curvet_ristretto255_point_decode(&point, bytes.data()), CURVET_BAD_POINT);
    EXPECT_EQ(Encode(point), Bytes(32));
    EXPECT_EQ(curvet_ristretto255_mul(product.data(), bytes.data(), k.data()), CURVET_BAD_POINT);
    EXPECT_EQ(product, Bytes(32));
  }
  for (const Vector& vector : vectors["from_uniform_bytes"].Items()) {
    EXPECT_EQ(Encode(FromUniform(vector["input"].Hex())), vector["output"].Hex());
  }
}

TEST(Ristretto255, MultipliesAndAddsAsLibsodiumDoes) {
  Random random(1);
  std::vector<Bytes> factors = {
      FromHex("ecd3f55c1a631258d69cf7a2def9de1400000000000000000000000000000010"),  // l - 1
      FromHex("eed3f55c1a631258d69cf7a2def9de1400000000000000000000000000000010"),  // l + 1
      FromHex("8888888888888888888888888888888888888888888888888888888888888808"),
      FromHex("7878787878787878787878787878787878787878787878787878787878787808"), Bytes(32, 0xFF)};
  while (factors.size() < 200) factors.push_back(random.Take(32));

  for (const Bytes& k : factors) {
    const Bytes uniform = random.Take(64), reduced = SodiumReduce(k);
    Bytes base(32), product(32), expected(32), ours(32);
    crypto_core_ristretto255_from_hash(base.data(), uniform.data());
    const Point point = FromUniform(uniform);
    ASSERT_EQ(Encode(point), base);

    Point result;
    ASSERT_EQ(crypto_scalarmult_ristretto255(product.data(), reduced.data(), base.data()), 0);
    curvet_ristretto255_point_mul(&result, &point, k.data());
    ASSERT_EQ(Encode(result), product);
    ASSERT_EQ(curvet_ristretto255_mul(ours.data(), base.data(), k.data()), CURVET_OK);
    ASSERT_EQ(ours, product);

    ASSERT_EQ(crypto_core_ristretto255_add(expected.data(), base.data(), product.data()), 0);
    curvet_ristretto255_point_add(&result, &point, &result);
    ASSERT_EQ(Encode(result), expected);

    ASSERT_EQ(crypto_scalarmult_ristretto255_base(expected.data(), reduced.data()), 0);
    curvet_ristretto255_point_mulgen(&result, k.data());
    ASSERT_EQ(Encode(result), expected);

    curvet_ristretto255_scalar_from_uniform(ours.data(), uniform.data());
    ASSERT_EQ(ours, SodiumReduce(uniform));
  }
}

TEST(Ristretto255, AcceptsTheStringsThatLibsodiumAccepts) {
  Random random(2);
  for (int i = 0; i < 500; i++) {
    Bytes bytes = random.Take(32);
    Point point;
    bytes[31] |= 0x80;  // which libsodium 1.0.18 ignores, against the RFC
    EXPECT_EQ(curvet_ristretto255_point_decode(&point, bytes.data()), CURVET_BAD_POINT);
    bytes[31] &= 0x7F;
    EXPECT_EQ(curvet_ristretto255_point_decode(&point, bytes.data()) == CURVET_OK,
              crypto_core_ristretto255_is_valid_point(bytes.data()) == 1);
  }
}

TEST(Ristretto255, ProductsThatAreTheIdentityEncodeAsZeros) {
  Random random(3);
  const Bytes order = FromHex("edd3f55c1a631258d69cf7a2def9de1400000000000000000000000000000010");
  const Bytes zero(32), base = Encode(FromUniform(random.Take(64)));
  for (const auto& [point, k] : {std::pair{base, zero}, {base, order}, {zero, random.Take(32)}}) {
    Bytes product(32, 1);
    EXPECT_EQ(curvet_ristretto255_mul(product.data(), point.data(), k.data()), CURVET_OK);
    EXPECT_EQ(product, zero);
  }
}

TEST(Ristretto255, HashingNeedsATag) {
  Point point;
  EXPECT_EQ(curvet_ristretto255_hash_to_group(&point, nullptr, 0, nullptr, 0), CURVET_BAD_ARGUMENT);
  EXPECT_EQ(Encode(point), Bytes(32));
}

}  // namespace
}  // namespace curvet::test
