#include "research/ctidh/ctidh.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "research/pari.h"
#include "support/integers.h"
#include "support/long_tests.h"
#include "support/uniformity.h"

namespace curvet::test {
namespace {

constexpr char kModel[] = "tests/research/ctidh_model.gp";

// p = 18059, with 13 * 13 keys.
constexpr ctidh_parameters kToy = {2, {2, 2}, {2, 2}, {3, 5, 7, 43}};
// 97 bits, with batches for each way to split a kernel.
constexpr ctidh_parameters kSmall = {
    6,
    {2, 3, 3, 3, 3, 1},
    {3, 2, 2, 2, 2, 1},
    {3, 5, 7, 11, 13, 59, 61, 67, 251, 257, 263, 641, 701, 733, 997}};

class Instance {
 public:
  explicit Instance(const ctidh_parameters& parameters, unsigned options = 0) {
    if (curvet_ctidh_init(&c, &parameters, options) != CURVET_OK) throw std::logic_error("init");
  }

  mpz_class Prime() const { return ToInteger(Limbs(c.field.p, c.field.p + c.field.count)); }

  ctidh_private_key RandomKey() {
    ctidh_private_key key;
    curvet_ctidh_private_key(&key, random_.Take(CTIDH_SEED_SIZE).data(), &c);
    return key;
  }

  ctidh_verdict Validate(ctidh_curve& curve, const mpz_class& a) const {
    Bytes bytes = ToBytes(a);
    std::ranges::reverse(bytes);
    bytes.resize(c.field.bytes);
    return curvet_ctidh_validate_vartime(&curve, bytes.data(), bytes.size(), &c);
  }

  ctidh_verdict Verdict(const mpz_class& a) const {
    ctidh_curve curve;
    return Validate(curve, a);
  }

  // Leaves out validation for the starting curve.
  mpz_class Act(const mpz_class& start, const ctidh_private_key& key) {
    ctidh_curve curve{};
    if (start != 0 && Validate(curve, start) != CTIDH_VALID) throw std::logic_error("bad start");
    Bytes out(c.field.bytes);
    const Bytes coins = random_.Take(CTIDH_SEED_SIZE);
    EXPECT_EQ(curvet_ctidh_act(out.data(), &curve, &key, coins.data(), &c), CURVET_OK);
    std::ranges::reverse(out);
    return ToInteger(out);
  }

  Bytes Agree(const mpz_class& peer, const ctidh_private_key& key) {
    ctidh_curve curve{};
    EXPECT_EQ(Validate(curve, peer), CTIDH_VALID);
    Bytes secret(CTIDH_SECRET_SIZE);
    const Bytes coins = random_.Take(CTIDH_SEED_SIZE);
    EXPECT_EQ(curvet_ctidh_agree(secret.data(), &curve, &key, coins.data(), &c), CURVET_OK);
    return secret;
  }

  void ExpectModel(const mpz_class& start, const std::vector<ctidh_private_key>& keys) {
    std::string degrees, calls;
    for (size_t i = 0; i < c.prime_count; i++) degrees += "," + std::to_string(c.primes[i].degree);
    for (const ctidh_private_key& key : keys) {
      std::string exponents;
      for (size_t i = 0; i < c.prime_count; i++)
        exponents += "," + std::to_string(key.exponents[i]);
      calls += ",[" + exponents.substr(1) + "]";
    }
    const std::vector<mpz_class> expected =
        AskPari(kModel, "[act(" + start.get_str() + ", [" + degrees.substr(1) + "], e) | e <- [" +
                            calls.substr(1) + "]]");
    ASSERT_EQ(expected.size(), keys.size());
    for (size_t i = 0; i < keys.size(); i++) EXPECT_EQ(Act(start, keys[i]), expected[i]) << i;
  }

  ctidh_instance c{};

 private:
  Random random_{11};
};

std::vector<ctidh_private_key> AllToyKeys() {
  std::vector<std::pair<int8_t, int8_t>> pairs;
  for (int8_t a = -2; a <= 2; a++) {
    for (int8_t b = -2; b <= 2; b++) {
      if (std::abs(a) + std::abs(b) <= 2) pairs.emplace_back(a, b);
    }
  }
  std::vector<ctidh_private_key> keys;
  for (const auto& [a, b] : pairs) {
    for (const auto& [c, d] : pairs) keys.push_back({{a, b, c, d}});
  }
  return keys;
}

TEST(CtidhToy, EveryKeyMatchesPari) {
  Instance toy(kToy);
  toy.ExpectModel(0, AllToyKeys());
  toy.ExpectModel(toy.Act(0, {{1, 0, 0, -1}}), AllToyKeys());
  Instance(kToy, FIELD_BY_EXPONENTIATION).ExpectModel(0, AllToyKeys());
}

TEST(CtidhToy, ValidationOfEveryEncodingMatchesPointCounting) {
  const Instance toy(kToy);
  const std::vector<mpz_class> listed = AskPari(kModel, "supersingular(18059)");
  const std::set<mpz_class> supersingular(listed.begin(), listed.end());
  ASSERT_GT(supersingular.size(), 50U);
  for (int a = 0; a < 1 << 16; a++) {
    ctidh_verdict expected = supersingular.contains(a) ? CTIDH_VALID : CTIDH_NOT_SUPERSINGULAR;
    if (a == 2 || a == 18057) expected = CTIDH_SINGULAR;
    if (a >= 18059) expected = CTIDH_OUT_OF_RANGE;
    ASSERT_EQ(toy.Verdict(a), expected) << a;
  }
}

TEST(CtidhToy, KeysAreUniform) {
  Instance toy(kToy);
  std::map<Bytes, size_t> numbers;
  const auto name = [](const ctidh_private_key& key) {
    return Bytes(std::begin(key.exponents), std::end(key.exponents));
  };
  for (const ctidh_private_key& key : AllToyKeys()) numbers.emplace(name(key), numbers.size());
  std::vector<size_t> samples(20000);
  for (size_t& sample : samples) sample = numbers.at(name(toy.RandomKey()));
  EXPECT_TRUE(ClassesLookUniform(samples, numbers.size()));
}

// A batch of two never has to carry a budget past a middle exponent.
TEST(CtidhToy, KeysOfALongerBatchAreUniform) {
  Instance toy({1, {4}, {3}, {3, 5, 7, 43}});
  constexpr size_t kKeys = 129;  // the Delannoy number D(4, 3)
  std::map<Bytes, size_t> numbers;
  std::vector<size_t> samples(20000);
  for (size_t& sample : samples) {
    const ctidh_private_key key = toy.RandomKey();
    const int8_t* e = key.exponents;
    ASSERT_LE(std::abs(e[0]) + std::abs(e[1]) + std::abs(e[2]) + std::abs(e[3]), 3);
    sample = numbers.emplace(Bytes(e, e + 4), numbers.size()).first->second;
  }
  ASSERT_EQ(numbers.size(), kKeys);
  EXPECT_TRUE(ClassesLookUniform(samples, kKeys));
}

size_t products;
field_binary* real_mul;

// The number of products in each of `runs` actions, in rising order.
std::vector<size_t> WorkOfActions(Instance& instance, const ctidh_private_key& key, size_t runs) {
  field_binary*& mul = instance.c.field.kernels.mul;
  real_mul = std::exchange(mul, [](limb* r, const limb* a, const limb* b, const prime_field* f) {
    products++;
    real_mul(r, a, b, f);
  });
  std::vector<size_t> work(runs);
  for (size_t& count : work) {
    products = 0;
    instance.Act(0, key);
    count = products;
  }
  mul = real_mul;
  std::ranges::sort(work);
  return work;
}

// Kolmogorov and Smirnov's statistic for two sorted samples of one size, in runs.
ptrdiff_t WidestGap(const std::vector<size_t>& a, const std::vector<size_t>& b) {
  const auto up_to = [](const auto& sample, size_t x) {
    return std::ranges::upper_bound(sample, x) - sample.begin();
  };
  ptrdiff_t widest = 0;
  for (const auto* sample : {&a, &b}) {
    for (const size_t x : *sample) widest = std::max(widest, std::abs(up_to(a, x) - up_to(b, x)));
  }
  return widest;
}

// The work reveals the failed attempts. Their number must not depend on the primes, which alone
// would make 3 fail in 1 of 3 attempts and 5 in 1 of 5, nor on dummies or directions. The prime has
// 34 bits: on the toy's few points, Elligator's own bias would show.
TEST(CtidhSmall, WorkIsDistributedAlikeForAllKeys) {
  Instance small({3, {2, 2, 2}, {2, 2, 0}, {3, 5, 7, 43, 907, 911}});
  constexpr size_t kRuns = 2000;
  // No attempt fails with the probability (2/3)^2 (6/7)^2, and then the work is least.
  constexpr double kChance = 16.0 / 49;
  const std::vector<size_t> dummies = WorkOfActions(small, {}, kRuns);
  for (const ctidh_private_key& key :
       {ctidh_private_key{{2, 0, 2, 0}}, {{0, -2, 0, 2}}, {{2, 0, 0, -2}}, {{-1, 1, -1, -1}}}) {
    const std::vector<size_t> work = WorkOfActions(small, key, kRuns);
    EXPECT_EQ(work.front(), dummies.front());
    EXPECT_NEAR(std::ranges::count(work, work.front()), kRuns * kChance,
                4 * std::sqrt(kRuns * kChance * (1 - kChance)));
    EXPECT_LT(WidestGap(work, dummies), 3 * std::sqrt(kRuns));  // by chance, once in 4,000
  }
}

TEST(CtidhSmall, EachPrimeAndRandomKeysMatchPari) {
  Instance small(kSmall);
  std::vector<ctidh_private_key> keys;
  for (size_t i = 0; i < small.c.prime_count; i++) {
    keys.emplace_back().exponents[i] = i % 2 == 0 ? 1 : -1;
  }
  for (int i = 0; i < 3; i++) keys.push_back(small.RandomKey());
  small.ExpectModel(small.Act(0, small.RandomKey()), keys);
}

TEST(CtidhSmall, RefusesKeysBeyondABound) {
  const Instance small(kSmall);
  const ctidh_curve start{};
  const uint8_t coins[CTIDH_SEED_SIZE] = {};
  for (const ctidh_private_key& key : {ctidh_private_key{{4}}, {{-2, 2}}, {{0, 0, -128}}}) {
    Bytes out(CTIDH_SECRET_SIZE, 7);
    EXPECT_EQ(curvet_ctidh_act(out.data(), &start, &key, coins, &small.c), CURVET_BAD_SCALAR);
    EXPECT_EQ(curvet_ctidh_agree(out.data(), &start, &key, coins, &small.c), CURVET_BAD_SCALAR);
    EXPECT_EQ(out, Bytes(CTIDH_SECRET_SIZE, 7));
  }
}

TEST(CtidhParameters, BadOnesAreRefused) {
  const ctidh_parameters bad[] = {
      {},
      {CTIDH_MAX_BATCHES + 1, {2, 2}, {2, 2}, {3, 5, 7, 43}},
      {3, {2, 2, 0}, {2, 2}, {3, 5, 7, 43}},
      {2, {2, 2}, {2, CTIDH_MAX_BOUND + 1}, {3, 5, 7, 43}},
      {2, {2, 2}, {2, 2}, {3, 7, 5, 43}},
      {2, {2, 1}, {2, 2}, {7, 15, 43}},
      {2, {2, 2}, {2, 2}, {3, 5, 7, 41}},  // 17219 = 67 * 257
      {2, {2, 1}, {2, 2}, {3, 5, 7}},
  };
  ctidh_instance ctidh;
  for (const ctidh_parameters& parameters : bad) {
    EXPECT_EQ(curvet_ctidh_init(&ctidh, &parameters, 0), CURVET_BAD_ARGUMENT) << &parameters - bad;
  }
}

TEST(Ctidh1024, HasThePublishedPrimeAndKeySpace) {
  const Instance full(curvet_ctidh_1024);
  const std::string hex = full.Prime().get_str(16);
  EXPECT_EQ(full.c.field.bits, 1020U);
  EXPECT_EQ(full.c.field.bytes, CTIDH_1024_PUBLIC_KEY_SIZE);
  EXPECT_TRUE(hex.starts_with("ece55ed427012a9d") && hex.ends_with("dbe34c5460e36453")) << hex;
  EXPECT_GT(mpz_probab_prime_p(full.Prime().get_mpz_t(), 25), 0);
  double bits = 0;
  for (size_t i = 0; i < full.c.batch_count; i++) {
    const ctidh_batch& batch = full.c.batches[i];
    double vectors = 0, term = 1;  // those with k nonzero entries: 2^k C(size, k) C(bound, k)
    for (size_t k = 0; k <= std::min(batch.size, batch.bound); k++) {
      vectors += term;
      term *= static_cast<double>(2 * (batch.size - k) * (batch.bound - k)) /
              static_cast<double>((k + 1) * (k + 1));
    }
    bits += std::log2(vectors);
  }
  EXPECT_NEAR(bits, 256.066, 0.0005);
}

TEST(Ctidh1024, OneStepInEachBatchMatchesPari) {
  Instance full(curvet_ctidh_1024);
  ctidh_private_key key{};
  for (size_t i = 0; i + 1 < full.c.batch_count; i++) {
    const ctidh_batch& batch = full.c.batches[i];
    key.exponents[batch.first + i % batch.size] = i % 3 == 0 ? -1 : 1;
  }
  full.ExpectModel(0, {key});
}

TEST(Ctidh1024, EveryPrimeAndFullKeysMatchPari) {
  if (!LongTests()) GTEST_SKIP() << "set CURVET_LONG_TESTS=1";
  Instance full(curvet_ctidh_1024);
  std::vector<ctidh_private_key> keys(CTIDH_MAX_BATCH_SIZE - 2);
  for (size_t i = 0; i + 1 < full.c.batch_count; i++) {
    const ctidh_batch& batch = full.c.batches[i];
    for (size_t j = 0; j < batch.size; j++) {
      keys.at(j).exponents[batch.first + j] = (i + j) % 2 == 0 ? 1 : -1;
    }
  }
  keys.push_back(full.RandomKey());
  full.ExpectModel(full.Act(0, full.RandomKey()), keys);
}

TEST(Ctidh1024, BothPartiesAgree) {
  Instance alice(curvet_ctidh_1024), bob(curvet_ctidh_1024, FIELD_BY_EXPONENTIATION);
  const ctidh_private_key a = alice.RandomKey(), b = alice.RandomKey();
  const mpz_class public_a = alice.Act(0, a), public_b = bob.Act(0, b);
  EXPECT_NE(public_a, public_b);
  const Bytes secret = alice.Agree(public_b, a);
  EXPECT_EQ(secret, bob.Agree(public_a, b));
  EXPECT_NE(secret, Bytes(CTIDH_SECRET_SIZE));
  EXPECT_EQ(alice.Verdict(public_a ^ 1), CTIDH_NOT_SUPERSINGULAR);
}

TEST(Ctidh1024, RefusesBadPublicKeysWithAReason) {
  const Instance full(curvet_ctidh_1024);
  const mpz_class p = full.Prime();
  EXPECT_EQ(full.Verdict(0), CTIDH_VALID);
  EXPECT_EQ(full.Verdict(2), CTIDH_SINGULAR);
  EXPECT_EQ(full.Verdict(p - 2), CTIDH_SINGULAR);
  EXPECT_EQ(full.Verdict(p), CTIDH_OUT_OF_RANGE);
  EXPECT_EQ(full.Verdict((mpz_class(1) << 1024) - 1), CTIDH_OUT_OF_RANGE);
  EXPECT_EQ(full.Verdict(1), CTIDH_NOT_SUPERSINGULAR);
  EXPECT_EQ(full.Verdict(p - 1), CTIDH_NOT_SUPERSINGULAR);
  const Bytes zeros(129);
  ctidh_curve curve;
  for (const size_t len : {0, 127, 129}) {
    EXPECT_EQ(curvet_ctidh_validate_vartime(&curve, zeros.data(), len, &full.c),
              CTIDH_WRONG_LENGTH);
  }
  EXPECT_STREQ(curvet_ctidh_verdict_text(CTIDH_NOT_SUPERSINGULAR),
               "the public key is not a supersingular curve");
}

}  // namespace
}  // namespace curvet::test
