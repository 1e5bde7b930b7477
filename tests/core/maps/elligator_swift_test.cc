#include <fstream>
#include <map>
#include <optional>
#include <sstream>

#include "core/maps/support.h"
#include "support/uniformity.h"

namespace curvet::test::maps {
namespace {

constexpr size_t kSize = CURVET_SECP256K1_UNIFORM_SIZE, kCases = 8, kSamples = 4096;
const mpz_class kOrder("fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141", 16);
const Bytes kGenerator =
    FromHex("0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798");

using CsvRow = std::map<std::string, std::string>;

std::vector<CsvRow> LoadCsv(const std::string& name, size_t expected_rows) {
  std::ifstream file(VectorPath("secp256k1/" + name + "_test_vectors.csv"));
  std::vector<CsvRow> rows;
  std::string header, line;
  std::getline(file, header);
  while (std::getline(file, line)) {
    CsvRow& row = rows.emplace_back();
    std::istringstream names(header), cells(line);
    for (std::string column; std::getline(names, column, ',');)
      std::getline(cells, row[column], ',');
  }
  EXPECT_EQ(rows.size(), expected_rows);
  return rows;
}

mpz_class UOf(const Bytes& encoded) { return kSecp256k1.Reduce(ToInteger(encoded) >> 256); }
mpz_class TOf(const Bytes& encoded) { return kSecp256k1.Reduce(ToInteger(encoded) % kTwoTo256); }

Bytes Pair(const mpz_class& u, const mpz_class& t) {
  const Bytes marked = ToBytes(((kTwoTo256 + u) << 256) + t);
  return {marked.begin() + 1, marked.end()};
}

std::optional<mpz_class> Invert(const mpz_class& x, const mpz_class& u, size_t which) {
  const fe x_element = Element(x), u_element = Element(u);
  fe t;
  if (!curvet_secp256k1_invert_swiftec(&t, &x_element, &u_element, which)) return std::nullopt;
  return Integer(t);
}

Bytes Encode(const Bytes& point, const Bytes& seed) {
  Bytes encoded(kSize);
  EXPECT_EQ(curvet_secp256k1_uniform_encode(encoded.data(), point.data(), seed.data()), CURVET_OK);
  return encoded;
}

Bytes SharedX(const Bytes& key, const Bytes& theirs, curvet_status expected = CURVET_OK) {
  Bytes x(32, 0xFF);
  EXPECT_EQ(curvet_secp256k1_uniform_ecdh(x.data(), key.data(), theirs.data()), expected);
  return x;
}

Bytes Exchange(const Bytes& key, const Bytes& ours, const Bytes& theirs, bool initiator,
               curvet_status expected = CURVET_OK) {
  Bytes secret(32, 0xFF);
  EXPECT_EQ(RUN(curvet_secp256k1_uniform_exchange, secret, key, ours, theirs, initiator), expected);
  return secret;
}

struct Party {
  explicit Party(const Bytes& seed, const uint8_t* base = nullptr)
      : status(curvet_secp256k1_uniform_keygen(key.data(), encoded.data(), base, seed.data())) {}

  Bytes key = Bytes(32, 0xFF), encoded = Bytes(kSize, 0xFF);
  curvet_status status;
};

TEST(ElligatorSwift, DecodesAsBip324) {
  SKIP_WITHOUT_VECTORS();
  for (const CsvRow& row : LoadCsv("ellswift_decode", 76)) {
    const Bytes encoded = FromHex(row.at("ellswift"));
    Bytes point(POINT_SIZE);
    RUN(curvet_secp256k1_uniform_decode, point, encoded);
    EXPECT_EQ(point, Compressed(mpz_class(row.at("x"), 16), TOf(encoded) % 2 == 1));
  }
}

TEST(ElligatorSwift, InvertsAsBip324) {
  SKIP_WITHOUT_VECTORS();
  for (const CsvRow& row : LoadCsv("xswiftec_inv", 32)) {
    for (size_t which = 0; which < kCases; which++) {
      const auto t = Invert(mpz_class(row.at("x"), 16), mpz_class(row.at("u"), 16), which);
      EXPECT_EQ(t ? ToHex(To32Bytes(*t)) : "", row.at("case" + std::to_string(which) + "_t"));
    }
  }
}

// BIP-324's XSwiftECInv, by its formulas and not the core's.
std::optional<mpz_class> ModelOfInvert(const mpz_class& x, const mpz_class& u, size_t which) {
  const Curve& f = kSecp256k1;
  const auto is_square = [&](const mpz_class& a) { return f.Power(f.Root(a), 2) == f.Reduce(a); };
  mpz_class v = x, s;
  if ((which & 2) == 0) {
    if (f.HasX(f.Reduce(-x - u))) return std::nullopt;
    s = f.Reduce(-f.YSquared(u) * f.Inverse(u * u + u * v + v * v));
  } else {
    s = f.Reduce(x - u);
    const mpz_class r_squared = f.Reduce(-s * (4 * f.YSquared(u) + 3 * s * u * u));
    if (!is_square(r_squared)) return std::nullopt;
    v = f.Reduce((f.Root(r_squared) * f.Inverse(s) - u) * f.Inverse(2));
  }
  if (!is_square(s)) return std::nullopt;
  const mpz_class c = f.Root(f.p - 3) * ((which & 1) != 0 ? 1 : -1);
  const mpz_class t = f.Root(s) * (u * (1 + c) * f.Inverse(2) + v);
  return f.Reduce((which & 5) == 0 || (which & 5) == 5 ? mpz_class(-t) : t);
}

TEST(ElligatorSwift, InvertsAsTheModel) {
  Random random(4);
  for (int i = 0; i < 64; i++) {
    const mpz_class x = XOf(Decode(random.Take(kSize))), u = Uniform(random, 255);
    for (size_t which = 0; which < kCases; which++) {
      ASSERT_EQ(Invert(x, u, which), ModelOfInvert(x, u, which)) << "case " << which;
    }
  }
}

// From an independent model in Python, for where the published vectors are absent.
TEST(ElligatorSwift, ExchangesAsTheModel) {
  const Bytes key(32, 1), ours(kSize, 2), theirs(kSize, 3);
  EXPECT_EQ(ToHex(Exchange(key, ours, theirs, true)),
            "5057a236a92e49150fdecd812c284f3d9ca12107ba635c0d8c4e3a07af118169");
  EXPECT_EQ(ToHex(Exchange(key, ours, theirs, false)),
            "5e8c08a692b9350bd9c9d162e73ea61d877d4d83e1462775dca43f214b74971f");
}

TEST(ElligatorSwift, ExchangesAsBip324) {
  SKIP_WITHOUT_VECTORS();
  for (const CsvRow& row : LoadCsv("packet_encoding", 7)) {
    const Bytes key = FromHex(row.at("in_priv_ours")), ours = FromHex(row.at("in_ellswift_ours"));
    const Bytes theirs = FromHex(row.at("in_ellswift_theirs"));
    EXPECT_EQ(ToHex(SharedX(key, Encode(kGenerator, key))), row.at("mid_x_ours"));
    EXPECT_EQ(ToHex(SharedX(key, theirs)), row.at("mid_x_shared"));
    EXPECT_EQ(ToHex(Exchange(key, ours, theirs, row.at("in_initiating") == "1")),
              row.at("mid_shared_secret"));
  }
}

TEST(ElligatorSwift, EveryStringDecodesAndItsPointEncodesAgain) {
  const mpz_class& p = kSecp256k1.p;
  const mpz_class edges[] = {0, 1, p - 1, p, p + 1, kTwoTo256 - 1};
  Random random(5);
  std::vector<Bytes> strings;
  for (const mpz_class& u : edges) {
    for (const mpz_class& t : edges) strings.push_back(Pair(u, t));
  }
  while (strings.size() < 500) strings.push_back(random.Take(kSize));
  for (const Bytes& string : strings) {
    const Bytes point = Decode(string);
    ASSERT_TRUE(kSecp256k1.HasX(XOf(point)));
    ASSERT_EQ(Decode(Encode(point, random.Take(32))), point);
  }
}

TEST(ElligatorSwift, TheInverseAvoidsTheExceptionalInputs) {
  const mpz_class x = XOf(kGenerator), omega = kSecp256k1.Power(2, (kSecp256k1.p - 1) / 3);
  ASSERT_NE(omega, 1);
  for (size_t which = 0; which < kCases; which++) {
    EXPECT_FALSE(Invert(x, 0, which));  // it would decode as u = 1
    // These make x - u, x + u or u^2 + ux + x^2 zero.
    for (const mpz_class& factor : {mpz_class(1), mpz_class(-1), omega, mpz_class(omega * omega)}) {
      const mpz_class u = kSecp256k1.Reduce(factor * x);
      if (const auto t = Invert(x, u, which)) {
        EXPECT_EQ(XOf(Decode(Pair(u, *t))), x);
      }
    }
  }
}

TEST(ElligatorSwift, RefusesWhatIsNoPoint) {
  const Bytes seed(32, 7);
  ASSERT_TRUE(kSecp256k1.HasX(1) && !kSecp256k1.HasX(5));
  std::vector<Bytes> refused = {Bytes(POINT_SIZE), Compressed(0, false), Compressed(5, true),
                                Compressed(kSecp256k1.p + 1, false)};
  for (const uint8_t prefix : {0, 1, 4, 6, 0x82}) refused.emplace_back(kGenerator)[0] = prefix;
  for (const Bytes& point : refused) {
    Bytes encoded(kSize, 0xFF);
    EXPECT_EQ(RUN(curvet_secp256k1_uniform_encode, encoded, point, seed), CURVET_BAD_POINT);
    EXPECT_EQ(encoded, Bytes(kSize));
    const Party party(seed, point.data());
    EXPECT_EQ(party.status, CURVET_BAD_POINT);
    EXPECT_EQ(party.key, Bytes(32));
    EXPECT_EQ(party.encoded, Bytes(kSize));
  }
}

TEST(ElligatorSwift, TakesKeysFromOneToTheOrder) {
  const Bytes theirs = Encode(kGenerator, Bytes(32));
  for (const mpz_class& key : {mpz_class(1), mpz_class(kOrder - 1)}) {
    EXPECT_EQ(ToInteger(SharedX(To32Bytes(key), theirs)), XOf(kGenerator));
  }
  for (const mpz_class& key : {mpz_class(0), kOrder, mpz_class(kTwoTo256 - 1)}) {
    EXPECT_EQ(SharedX(To32Bytes(key), theirs, CURVET_BAD_SCALAR), Bytes(32));
    EXPECT_EQ(Exchange(To32Bytes(key), theirs, theirs, true, CURVET_BAD_SCALAR), Bytes(32));
  }
}

TEST(ElligatorSwift, BothSidesAgreeOnlyOnTheSameStrings) {
  Random random(6);
  const Bytes seed = random.Take(32), other_base = Decode(random.Take(kSize));
  for (const uint8_t* base : {static_cast<const uint8_t*>(nullptr), other_base.data()}) {
    const Party first(seed, base), second(random.Take(32), base);
    const Bytes secret = Exchange(first.key, first.encoded, second.encoded, true);
    EXPECT_EQ(Exchange(second.key, second.encoded, first.encoded, false), secret);
    EXPECT_NE(Exchange(second.key, second.encoded, first.encoded, true), secret);
    const Bytes same_point = Encode(Decode(first.encoded), random.Take(32));
    EXPECT_NE(Exchange(second.key, second.encoded, same_point, false), secret);
  }
  const Party party(seed);
  EXPECT_EQ(Party(seed, kGenerator.data()).encoded, party.encoded);
  const Bytes minus_generator = Compressed(XOf(kGenerator), true), point = Decode(party.encoded);
  EXPECT_EQ(Decode(Party(seed, minus_generator.data()).encoded),
            Compressed(XOf(point), point[0] == 2));
}

// The attack that decodes a string and asks which case of the inverse made it. The curve has prime
// order, so there is no subgroup to check.
testing::AssertionResult CasesLookUniform(const std::vector<Bytes>& strings) {
  std::vector<size_t> cases, as_x3;
  for (const Bytes& string : strings) {
    const mpz_class x = XOf(Decode(string)), u = UOf(string), t = TOf(string);
    size_t which = 0;
    while (which < kCases && Invert(x, u, which) != t) which++;
    EXPECT_LT(which, kCases);
    cases.push_back(which % kCases);
    as_x3.push_back(which / 2 % 2);
  }
  const testing::AssertionResult halves = ClassesLookUniform(as_x3, 2);
  return halves ? ClassesLookUniform(cases, kCases) : halves;
}

TEST(ElligatorSwift, StringsLookUniform) {
  Random random(7);
  std::vector<Bytes> noise, of_keys, of_points;
  for (size_t i = 0; i < kSamples; i++) {
    noise.push_back(random.Take(kSize));
    if (i < kSamples / 4) of_keys.push_back(Party(random.Take(32)).encoded);
    of_points.push_back(Encode(Decode(noise.back()), random.Take(32)));
  }
  for (const auto* strings : {&noise, &of_keys, &of_points}) {
    EXPECT_TRUE(BitsLookUniform(*strings));
    EXPECT_TRUE(CasesLookUniform(*strings));
  }
}

TEST(ElligatorSwift, TheTestCatchesASamplerThatTakesTheFirstCaseThatWorks) {
  Random random(8);
  std::vector<Bytes> strings;
  while (strings.size() < kSamples) {
    const mpz_class x = XOf(Decode(random.Take(kSize))), u = Uniform(random, 256);
    const size_t sign_and_solution = random.Next() & 5;
    auto t = Invert(x, u, sign_and_solution);
    if (!t) t = Invert(x, u, sign_and_solution | 2);
    if (t) strings.push_back(Pair(u, *t));
  }
  EXPECT_TRUE(BitsLookUniform(strings));
  EXPECT_FALSE(CasesLookUniform(strings));
}

// Which is why the number of tries may be known.
TEST(ElligatorSwift, AQuarterOfTriesSucceedForAnyPointAndCase) {
  Random random(9);
  for (const mpz_class& x : {mpz_class(1), XOf(kGenerator)}) {
    for (const size_t which : {0, 2}) {
      int found = 0;
      for (int i = 0; i < 2048; i++) found += Invert(x, Uniform(random, 256), which).has_value();
      EXPECT_NEAR(found, 512, 6 * 20);  // six standard deviations
    }
  }
}

}  // namespace
}  // namespace curvet::test::maps
