#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

#include "core/gls254/api.h"
#include "support/integers.h"
#include "support/uniformity.h"

namespace curvet::test::gls254_model {
namespace {

constexpr size_t kSamples = 1024;

struct Party {
  explicit Party(Random& random, const uint8_t* base = nullptr, curvet_status status = CURVET_OK) {
    EXPECT_EQ(
        curvet_gls254_uniform_keygen(key.data(), encoded.data(), base, random.Take(32).data()),
        status);
  }

  Bytes Finish(const Bytes& theirs, bool initiator, curvet_status status = CURVET_OK) const {
    Bytes secret(32, 1);
    EXPECT_EQ(curvet_gls254_uniform_exchange(secret.data(), key.data(), encoded.data(),
                                             theirs.data(), initiator),
              status);
    return secret;
  }

  Bytes key = Bytes(32, 1), encoded = Bytes(64, 1);
};

Bytes CoreDecode(const Bytes& encoded) {
  Bytes point(32, 1);
  curvet_gls254_uniform_decode(point.data(), encoded.data());
  return point;
}

Bytes Encode(const Bytes& point, const Bytes& seed, curvet_status status = CURVET_OK) {
  Bytes encoded(64, 1);
  EXPECT_EQ(curvet_gls254_uniform_encode(encoded.data(), point.data(), seed.data()), status);
  return encoded;
}

// Runs tries that all make the same choices. The result is empty if they fail.
Bytes Try(const Point& target, Element u, uint8_t pick) {
  const auto convert = [](Element a) {
    return gls254_fe{{static_cast<uint64_t>(a.c0), static_cast<uint64_t>(a.c1)},
                     {static_cast<uint64_t>(a.c0 >> 64), static_cast<uint64_t>(a.c1 >> 64)}};
  };
  const gls254_point point{convert(target->x), convert(target->x + target->y / target->x)};
  gls254_tries tries;
  for (auto& each : tries.u) std::ranges::copy(Store(u), each);
  std::ranges::fill(tries.pick, pick);
  Bytes encoded(64);
  return gls254()->sample(encoded.data(), &point, &tries) ? encoded : Bytes();
}

// The attack: map, add, and see whether the sum is in the subgroup.
testing::AssertionResult CosetsLookUniform(const std::vector<Bytes>& samples) {
  std::vector<size_t> cosets;
  for (const Bytes& sample : samples) {
    gls254_point sum;
    cosets.push_back(gls254()->map_and_add(&sum, sample.data()) & 1);
  }
  return ClassesLookUniform(cosets, 2);
}

// f(8), f(0) and f(2) stop at X1, X2 and X3.
TEST(UniformGls254, TheMapHasItsKnownValues) {
  const std::pair<Element, Point> known[] = {
      {{8, 0},
       FromLambda(Parse("30", "36db6db6db6db6db5b6db6db6db6db6d"),
                  Parse("168b27f9d6b307c75bb56d72f6b2057e", "74fdd1e5184f8f62c415b1916eeb36ab"))},
      {{0, 0},
       FromLambda(Parse("00", "6db6db6db6db6db6b6db6db6db6db6db"),
                  Parse("030c137c6d176c0d61a71fd197b6848e", "7caca97384e2fd52881a584fdfa64477"))},
      {{2, 0},
       FromLambda(Parse("5b6db6db6db6db6dedb6db6db6db6db1", "5b6db6db6db6db6dedb6db6db6db6db7"),
                  Parse("1015bf36573ecb0c1457d6ce6534c68d", "687a59b1b43b53e0fda935f3e8b5b4ff"))}};
  for (const auto& [u, image] : known) {
    EXPECT_EQ(Map(u), image);
    for (const auto& [v, other] : known) {
      const Bytes encoded = Join({Store(u), Store(v)});
      EXPECT_EQ(CoreDecode(encoded), Decode(encoded));
    }
  }
}

TEST(UniformGls254, TheDocumentedStringsKeepTheirPoints) {
  Bytes counting(64);
  std::iota(counting.begin(), counting.end(), 0);
  for (const auto decode : {Decode, CoreDecode}) {
    EXPECT_EQ(ToHex(decode(Bytes(64))),
              "fa41bf33765c554dba27ebf3023f583b841865be7d2307b7e9d20b3dfb0a181a");
    EXPECT_EQ(ToHex(decode(counting)),
              "ecae7d6d133e5d0326ce4101dce29719110dc00860a4f139d774109b20893717");
  }
}

TEST(UniformGls254, EveryStringDecodesAsInTheModel) {
  Random random(1);
  std::vector<Bytes> strings = {Bytes(64), Bytes(64, 0xFF)};
  for (int i = 0; i < 40; i++) {
    const Bytes u = Scalar(UniformOrRuns(random, 256));
    strings.push_back(Join({u, Scalar(UniformOrRuns(random, 256))}));
    if (i < 4) strings.push_back(Join({u, Store(Load(u.data()) + kOne)}));  // a doubling
  }
  for (const Bytes& encoded : strings) {
    EXPECT_EQ(CoreDecode(encoded), Decode(encoded)) << ToHex(encoded);
    gls254_point sum;
    EXPECT_EQ(gls254()->map_and_add(&sum, encoded.data()) != 0, (Sum(encoded)->x.c1 & 1) != 0);
  }
}

// No string sums to the neutral itself, since f never reaches both Q and -Q. Some sum to T.
TEST(UniformGls254, AStringForTheTorsionPointDecodesToTheNeutralAndIsRefused) {
  Random random(2);
  Bytes encoded;
  while (encoded.empty()) {
    const Bytes u = random.Take(32);
    const auto preimages = Preimages(Add(Torsion(), Negate(Map(Load(u.data())))));
    if (!preimages.empty()) encoded = Join({u, Store(preimages[0])});
  }
  EXPECT_EQ(CoreDecode(encoded), Bytes(32));
  EXPECT_EQ(Party(random).Finish(encoded, true, CURVET_BAD_POINT), Bytes(32));
}

TEST(UniformGls254, TheFourPicksFindEachPreimageOnce) {
  Random random(3);
  std::map<size_t, int> counts;
  for (int i = 0; i < 60; i++) {
    const Point target = Sum(random.Take(64));
    const Element u = Load(random.Take(32).data());
    const auto expected = Preimages(Add(target, Negate(Map(u))));
    std::vector<Element> found;
    for (uint8_t pick = 0; pick < 4; pick++) {
      const Bytes encoded = Try(target, u, pick);
      if (!encoded.empty()) found.push_back(Load(&encoded[32]));
    }
    EXPECT_TRUE(std::ranges::is_permutation(found, expected));
    counts[expected.size()]++;
  }
  EXPECT_EQ(counts.size(), 3u) << "each of 0, 2 and 4 preimages must occur";
}

TEST(UniformGls254, ATryFailsWhereTheAdditionIsExceptional) {
  Random random(4);
  for (uint8_t pick = 0; pick < 16; pick++) {
    const Element u = Load(random.Take(32).data());
    const Point image = Map(u);
    for (const Point& target : {image, Add(image, Torsion()), Negate(image)}) {
      EXPECT_EQ(Try(target, u, pick), Bytes());
    }
  }
}

TEST(UniformGls254, StringsDecodeToTheirPoint) {
  Random random(5);
  for (int i = 0; i < 50; i++) {
    const Bytes base = Mulgen(random.Take(32));
    EXPECT_EQ(CoreDecode(Encode(base, random.Take(32))), base);
    const Party fixed(random), variable(random, base.data());
    EXPECT_EQ(CoreDecode(fixed.encoded), Mulgen(fixed.key));
    EXPECT_EQ(CoreDecode(variable.encoded), Mul(base, variable.key));
  }
}

TEST(UniformGls254, TheNeutralAndOtherBadPointsAreRefused) {
  Random random(6);
  for (const Bytes& point : {Bytes(32), Store(kOne), Bytes(32, 0xFF)}) {
    for (int i = 0; i < 8; i++) {
      EXPECT_EQ(Encode(point, random.Take(32), CURVET_BAD_POINT), Bytes(64));
    }
    const Party party(random, point.data(), CURVET_BAD_POINT);
    EXPECT_EQ(Join({party.key, party.encoded}), Bytes(96));
  }
}

TEST(UniformGls254, TheExchangeAgreesAndBindsBothStrings) {
  Random random(7);
  const Party alice(random), bob(random);
  const Bytes secret = alice.Finish(bob.encoded, true);
  EXPECT_EQ(secret, bob.Finish(alice.encoded, false));
  EXPECT_EQ(secret, Shake256(Join({FromText("curvet gls254 uniform exchange v1"), alice.encoded,
                                   bob.encoded, Mul(Decode(bob.encoded), alice.key)})));
  Bytes changed = bob.encoded;
  changed[15] ^= 0x80;
  EXPECT_EQ(CoreDecode(changed), CoreDecode(bob.encoded));
  EXPECT_NE(alice.Finish(changed, true), secret);
}

TEST(UniformGls254, StringsLookUniform) {
  Random random(8);
  const Bytes seed = random.Take(32);
  std::vector<Bytes> made, encoded;
  for (size_t i = 0; i < kSamples; i++) {
    const Party party(random);
    made.push_back(party.encoded);
    encoded.push_back(Encode(CoreDecode(party.encoded), seed));  // even with one seed for all
  }
  for (const auto& samples : {made, encoded}) {
    EXPECT_TRUE(BitsLookUniform(samples));
    EXPECT_TRUE(CosetsLookUniform(samples));
  }
}

TEST(UniformGls254, TheChecksNoticeAMissingCofactorStepAndMissingSpareBits) {
  Random random(9);
  std::vector<Bytes> samples;
  while (samples.size() < kSamples) {
    gls254_point point;
    gls254_tries tries;
    Bytes encoded(64);
    if (!gls254()->decode(&point, Store(Load(random.Take(32).data())).data(), 0)) continue;
    do {
      std::memcpy(&tries, random.Take(sizeof tries).data(), sizeof tries);
    } while (!gls254()->sample(encoded.data(), &point, &tries));
    samples.push_back(encoded);
  }
  EXPECT_TRUE(BitsLookUniform(samples));
  EXPECT_FALSE(CosetsLookUniform(samples));

  for (size_t spare : {15, 31, 47, 63}) {
    std::vector<Bytes> cleared = samples;
    for (Bytes& sample : cleared) sample[spare] &= 0x7F;
    EXPECT_FALSE(BitsLookUniform(cleared)) << spare;
  }
}

}  // namespace
}  // namespace curvet::test::gls254_model
