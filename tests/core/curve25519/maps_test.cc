#include <sodium.h>

#include "core/curve25519/model.h"
#include "curvet/ristretto255.h"
#include "support/vectors.h"

namespace curvet::test::curve25519 {
namespace {

struct Suite {
  const char* name;
  decltype(&curvet_curve25519_hash_to_curve) hash;
};

constexpr Suite kSuites[] = {
    {"curve25519_XMD_SHA-512_ELL2_RO_", curvet_curve25519_hash_to_curve},
    {"curve25519_XMD_SHA-512_ELL2_NU_", curvet_curve25519_encode_to_curve},
    {"edwards25519_XMD_SHA-512_ELL2_RO_", curvet_edwards25519_hash_to_curve},
    {"edwards25519_XMD_SHA-512_ELL2_NU_", curvet_edwards25519_encode_to_curve},
};

Bytes Compress(const Vector& point, bool edwards) {
  const mpz_class x = ToInteger(point["x"].Hex()), y = ToInteger(point["y"].Hex());
  return LittleEndian(edwards ? y + (x % 2 << 255) : x);
}

edwards_point Map(const mpz_class& r) {
  const fe element = Make(r);
  edwards_point point;
  curvet_elligator2_map(&point, &element);
  return point;
}

Bytes MapU(const mpz_class& r) {
  Bytes u(32);
  curvet_x25519_map_to_curve(u.data(), LittleEndian(r).data());
  return u;
}

TEST(HashTo25519, MatchesRfc9380) {
  SKIP_WITHOUT_VECTORS();
  for (const Suite& suite : kSuites) {
    const Vector file = Vector::Load(std::string("hash-to-curve/") + suite.name + ".json");
    const Bytes dst = FromText(file["dst"].Text());
    const bool edwards = file["curve"].Text() == "edwards25519";
    for (const Vector& vector : file["vectors"].Items()) {
      const Bytes message = FromText(vector["msg"].Text());
      Bytes point(32);
      ASSERT_EQ(suite.hash(point.data(), message.data(), message.size(), dst.data(), dst.size()),
                CURVET_OK);
      EXPECT_EQ(point, Compress(vector["P"], edwards)) << suite.name;
      const mpz_class r = ToInteger(vector["u"].Items()[0].Hex());
      EXPECT_EQ(edwards ? EncodeEdwards(Map(r)) : MapU(r),
                Compress(vector[vector.Has("Q") ? "Q" : "Q0"], edwards));
    }
  }
}

TEST(HashTo25519, NeedsATagAndLandsInThePrimeSubgroup) {
  Random random(1);
  Bytes point(32, 1);
  for (const Suite& suite : kSuites) {
    EXPECT_EQ(suite.hash(point.data(), nullptr, 0, nullptr, 0), CURVET_BAD_ARGUMENT);
    EXPECT_EQ(point, Bytes(32));
  }
  for (size_t size = 1; size < 300; size += 7) {
    const Bytes dst = random.Take(size);
    ASSERT_EQ(curvet_edwards25519_hash_to_curve(point.data(), nullptr, 0, dst.data(), size),
              CURVET_OK);
    EXPECT_EQ(crypto_core_ed25519_is_valid_point(point.data()), 1);
  }
}

// RFC 9380, section 6.7.1, as it is written.
mpz_class ModelU(const mpz_class& r) {
  const mpz_class u = Mod(-MONTGOMERY_A * Inverse(1 + 2 * r * r));
  return Legendre(u * (u * (u + MONTGOMERY_A) + 1)) >= 0 ? u : Mod(-u - MONTGOMERY_A);
}

TEST(Elligator2, MapsAsDefinedAndInverts) {
  Random random(2);
  const mpz_class p = Prime();
  std::vector<mpz_class> inputs = {1, 2, (p - 1) / 2, (p + 1) / 2, p - 1, p + 1, Value(FE_SQRT_M1)};
  while (inputs.size() < 200) inputs.push_back(Uniform(random, 255));
  for (const mpz_class& r : inputs) {
    const edwards_point point = Map(r);
    Bytes bytes(32);
    curvet_montgomery25519_encode(bytes.data(), &point);
    ASSERT_EQ(bytes, LittleEndian(ModelU(r)));
    ASSERT_EQ(MapU(r), bytes);
    ASSERT_EQ(MapU(r + (mpz_class(1) << 255)), bytes);
    ASSERT_NE(curvet_elligator2_has_preimage(&point), 0u);
    curvet_elligator2_preimage(bytes.data(), &point);
    ASSERT_EQ(bytes, LittleEndian(std::min(Mod(r), Mod(-r))));
  }
}

TEST(Elligator2, ZeroIsTheOnlyExceptionalInput) {
  EXPECT_EQ(Legendre(-Inverse(2)), -1);       // no r makes the denominator zero
  EXPECT_EQ(Legendre(MONTGOMERY_A - 2), -1);  // u = -1, the pole of y, is on the twist
  for (const mpz_class& zero : {mpz_class(0), Prime()}) {
    EXPECT_EQ(MapU(zero), Bytes(32));
    const edwards_point identity = Map(zero);
    EXPECT_EQ(EncodeEdwards(identity), LittleEndian(1));
    EXPECT_EQ(curvet_elligator2_has_preimage(&identity), 0u);
  }
  const edwards_point order_two = {Make(0), Make(Prime() - 1), Make(1), Make(0)};
  EXPECT_EQ(curvet_elligator2_has_preimage(&order_two), 0u);
}

// With r = i t^2, the map divides by (1 + r d) (r + d).
TEST(RistrettoMap, AgreesWithLibsodiumOnExceptionalInputs) {
  const mpz_class d = Value(FE_D), i = Value(FE_SQRT_M1);
  std::vector<mpz_class> inputs = {0, 1, Prime() - 1, Prime(), (mpz_class(1) << 256) - 1};
  for (const mpz_class& r : {Mod(-d), Mod(-Inverse(d))}) {
    const fe top = Make(r), bottom = Make(i);
    fe t;
    ASSERT_NE(fe_sqrt_ratio(&t, &top, &bottom), 0u);
    inputs.push_back(Value(t));
  }
  for (const mpz_class& first : inputs) {
    for (const mpz_class& second : inputs) {
      const Bytes uniform = LittleEndian(first + (second << 256), 64);
      Bytes ours(32), theirs(32);
      curvet_ristretto255_point point;
      curvet_ristretto255_point_from_uniform(&point, uniform.data());
      curvet_ristretto255_point_encode(ours.data(), &point);
      crypto_core_ristretto255_from_hash(theirs.data(), uniform.data());
      EXPECT_EQ(ours, theirs);
    }
  }
}

}  // namespace
}  // namespace curvet::test::curve25519
