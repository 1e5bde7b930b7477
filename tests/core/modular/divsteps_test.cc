#include <gtest/gtest.h>

#include "curvet/kronecker.h"
#include "support/integers.h"

extern "C" {
#include "modular/divsteps.h"
}

namespace curvet::test {
namespace {

struct Form {
  decltype(&curvet_divsteps_divide) divide;
  decltype(&curvet_divsteps_jacobi) jacobi;
  int large_cases;
};

class Divsteps : public testing::TestWithParam<Form> {
 protected:
  static void Check(const mpz_class& a, const mpz_class& x, const mpz_class& m, size_t bits) {
    Limbs scratch(DIVSTEPS_SCRATCH(bits)), result = ToLimbs(x, bits);
    const Limbs modulus = ToLimbs(m, bits);
    ASSERT_EQ(GetParam().jacobi(result.data(), modulus.data(), bits, scratch.data()),
              mpz_jacobi(x.get_mpz_t(), m.get_mpz_t()))
        << x << " / " << m;

    mpz_class inverse;
    const bool coprime = mpz_invert(inverse.get_mpz_t(), x.get_mpz_t(), m.get_mpz_t()) != 0;
    const limb mask = GetParam().divide(result.data(), ToLimbs(a, bits).data(), result.data(),
                                        modulus.data(), bits, scratch.data());
    ASSERT_EQ(mask, coprime ? ~limb{0} : 0) << x << " mod " << m;
    ASSERT_EQ(ToInteger(result), coprime ? mpz_class(a * inverse % m) : 0) << x << " mod " << m;
    ASSERT_EQ(ToInteger(scratch), 0);
  }

  static void CheckRandom(Random& random, size_t bits) {
    const mpz_class m = UniformOrRuns(random, bits) | 1;
    Check(UniformOrRuns(random, bits) % m, UniformOrRuns(random, bits), m, bits);
  }
};

TEST_P(Divsteps, AgreesWithGmpOnAllSmallPairs) {
  for (int m = 1; m < 128; m += 2) {
    for (int x = 0; x < 128; x++) ASSERT_NO_FATAL_FAILURE(Check(m - 1, x, m, 7));
  }
}

TEST_P(Divsteps, AgreesWithGmpAtEveryWidth) {
  Random random(1);
  for (size_t bits = 1; bits <= 400; bits++) {
    for (int i = 0; i < 8; i++) ASSERT_NO_FATAL_FAILURE(CheckRandom(random, bits));
  }
}

TEST_P(Divsteps, AgreesWithGmpOnLargeIntegers) {
  Random random(2);
  for (int i = 0; i < GetParam().large_cases; i++) {
    ASSERT_NO_FATAL_FAILURE(CheckRandom(random, i % 4 ? 1 + random.Below(4096) : 4096));
  }
}

TEST_P(Divsteps, TakesTheEdgesOfTheRange) {
  for (const size_t bits : {30, 60, 64, 120, 240, 256, 960}) {
    const mpz_class m = (mpz_class(1) << bits) - 1;
    for (const mpz_class& x : std::vector<mpz_class>{0, 1, 2, m / 2, m / 2 + 1, m - 2, m - 1, m}) {
      Check(m - 1, x, m, bits);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(WordSized, Divsteps,
                         testing::Values(Form{curvet_divsteps_divide, curvet_divsteps_jacobi,
                                              400}));
INSTANTIATE_TEST_SUITE_P(FullPrecision, Divsteps,
                         testing::Values(Form{curvet_divsteps_divide_stepwise,
                                              curvet_divsteps_jacobi_stepwise, 12}));

void CheckKronecker(const mpz_class& a, const mpz_class& n) {
  const Bytes top = ToBytes(a), bottom = ToBytes(n);
  int symbol = 2;
  ASSERT_EQ(
      curvet_kronecker(&symbol, top.data(), top.size(), a < 0, bottom.data(), bottom.size(), n < 0),
      CURVET_OK);
  ASSERT_EQ(symbol, mpz_kronecker(a.get_mpz_t(), n.get_mpz_t())) << a << " / " << n;
}

TEST(Kronecker, AgreesWithGmpOnAllSmallPairs) {
  for (int a = -130; a <= 130; a++) {
    for (int n = -130; n <= 130; n++) ASSERT_NO_FATAL_FAILURE(CheckKronecker(a, n));
  }
}

TEST(Kronecker, AgreesWithGmpOnRandomPairs) {
  Random random(3);
  const auto draw = [&random](size_t max_bits) {
    const size_t bits = random.Below(4) == 0 ? max_bits : 1 + random.Below(max_bits);
    const size_t twos = random.Below(3) == 0 ? random.Below(bits) : 0;
    const mpz_class x = UniformOrRuns(random, bits - twos) << twos;
    return random.Below(2) == 0 ? x : mpz_class(-x);
  };
  for (int i = 0; i < 6000; i++) {
    const size_t max_bits = i % 6 == 0 ? 4096 : 300;
    const mpz_class a = draw(max_bits);
    ASSERT_NO_FATAL_FAILURE(CheckKronecker(a, draw(max_bits)));
  }
}

TEST(Kronecker, TakesMinusZeroAsZero) {
  const uint8_t zero = 0, one = 1;
  int symbol = 0;
  ASSERT_EQ(curvet_kronecker(&symbol, &zero, 1, true, &one, 1, true), CURVET_OK);
  EXPECT_EQ(symbol, 1);
  ASSERT_EQ(curvet_kronecker(&symbol, &one, 1, true, &zero, 1, true), CURVET_OK);
  EXPECT_EQ(symbol, 1);
}

TEST(Kronecker, RefusesOversizedIntegers) {
  const Bytes large(CURVET_KRONECKER_MAX_SIZE + 1, 1);
  int symbol = 1;
  EXPECT_EQ(curvet_kronecker(&symbol, large.data(), large.size(), false, large.data(), 1, false),
            CURVET_BAD_ARGUMENT);
  EXPECT_EQ(symbol, 0);
  EXPECT_EQ(curvet_kronecker(&symbol, large.data(), 1, false, large.data(), large.size(), false),
            CURVET_BAD_ARGUMENT);
}

}  // namespace
}  // namespace curvet::test
