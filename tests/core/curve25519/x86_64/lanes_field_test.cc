// The fields in lanes, at the bounds that their headers state, which no point would reach.
#include <gtest/gtest.h>
#include <immintrin.h>

#include "core/curve25519/model.h"

namespace curvet::test::curve25519 {
namespace {

// Both headers use the same names. `Product` is (a b - c d)^2, with every lane alike.
#define DEFINE_PRODUCT                                                                 \
  LANES_TARGET fe Product(const std::vector<limb>(&digits)[4]) {                       \
    fe_lanes f[4];                                                                     \
    for (int j = 0; j < 4; j++) {                                                      \
      for (int i = 0; i < DIGITS; i++) f[j].digits[i] = vector{} + digits[j][i];       \
    }                                                                                  \
    lanes_mul(&f[0], &f[0], &f[1]);                                                    \
    lanes_mul(&f[2], &f[2], &f[3]);                                                    \
    lanes_add_and_sub(&f[0], &f[1], &f[0], &f[2]);                                     \
    lanes_make_factor(&f[1]);                                                          \
    for (int i = 0; i < DIGITS; i++) f[3].digits[i] = vector{} + (i == 0 ? 1UL : 0UL); \
    lanes_mul(&f[1], &f[1], &f[3]);                                                    \
    lanes_make_factor(&f[1]);                                                          \
    lanes_square(&f[1], &f[1]);                                                        \
    lanes_make_factor(&f[1]);                                                          \
    vector limbs[FE_LIMBS];                                                            \
    fe result;                                                                         \
    lanes_to_limbs(limbs, &f[1]);                                                      \
    lanes_extract(&result, limbs, LANES - 1);                                          \
    return result;                                                                     \
  }

namespace avx2 {
#include "curve25519/x86_64/lanes_avx2.h"
DEFINE_PRODUCT
}  // namespace avx2

#undef LANES_TARGET
#undef LANES_INLINE

namespace ifma {
#include "curve25519/x86_64/lanes_ifma.h"
DEFINE_PRODUCT
}  // namespace ifma

// `largest(j, i)` is the bound on digit i of factor j.
void ExpectProducts(auto product, int count, auto start, auto largest) {
  Random random(1);
  for (int round = 0; round < 2000; round++) {
    std::vector<limb> digits[4];
    mpz_class values[4];
    for (int j = 0; j < 4; j++) {
      for (int i = 0; i < count; i++) {
        const limb top = largest(j, i), choices[] = {top, top - random.Below(1 << 20), 0};
        // The first rounds have every mix of factors that are all zero or all largest.
        digits[j].push_back(choices[round < 16 ? 2 * (round >> j & 1) : random.Below(3)]);
        values[j] += mpz_class(digits[j][i]) << start(i);
      }
    }
    const mpz_class difference = values[0] * values[1] - values[2] * values[3];
    ASSERT_EQ(Value(product(digits)), Mod(difference * difference)) << round;
  }
}

TEST(FieldInLanes25519, Avx2MultipliesSizeFiveBySizeThree) {
  if ((curvet_cpu_features() & CURVET_CPU_AVX2) == 0) GTEST_SKIP() << "no AVX2";
  ExpectProducts(
      avx2::Product, avx2::DIGITS, [](int i) { return avx2::digit_start(i); },
      [](int j, int i) { return (avx2::digit_mask(i) + 1) * (5 - 2 * (j % 2)) * 101 / 100; });
}

TEST(FieldInLanes25519, IfmaMultipliesDigitsOf52Bits) {
  if ((curvet_cpu_features() & CURVET_CPU_IFMA) == 0) GTEST_SKIP() << "no AVX-512 IFMA";
  ExpectProducts(
      ifma::Product, ifma::DIGITS, [](int i) { return ifma::digit_start(i); },
      [](int, int) { return (limb{1} << 52) - 1; });
}

}  // namespace
}  // namespace curvet::test::curve25519
