// The kernels against GMP, with operands at the bounds that kernels.h states. Each back end must
// give the same integers, so they agree with each other too.
#include <cstring>

#include "core/bls12_381/support.h"

namespace curvet::test {
namespace {

constexpr int kRounds = 2000;
const mpz_class kR = mpz_class(1) << 384;

mpz_class Inverse(mpz_class x) {
  mpz_invert(x.get_mpz_t(), x.get_mpz_t(), kP.get_mpz_t());
  return x;
}

const mpz_class kInverseR = Inverse(kR);

// In two's complement.
template <typename T>
T Pack(const mpz_class& x) {
  T packed;
  const size_t bits = 8 * sizeof packed;
  std::memcpy(packed.v, ToLimbs(Mod(x, mpz_class(1) << bits), bits).data(), sizeof packed);
  return packed;
}

mpz_class Value(const fp& a) { return ToInteger(Limbs(std::begin(a.v), std::end(a.v))); }

mpz_class Value(const fp_wide& a) {
  const mpz_class x = ToInteger(Limbs(std::begin(a.v), std::end(a.v)));
  return (x >> 767) == 0 ? x : x - kR * kR;
}

using Pair = std::pair<mpz_class, mpz_class>;

template <typename T>
Pair Values(const T& a) {
  return {Value(a.c0), Value(a.c1)};
}

Pair Reduced(const mpz_class& c0, const mpz_class& c1) { return {Mod(c0, kP), Mod(c1, kP)}; }

class Bls12381Field : public testing::Test {
 protected:
  // In [low, high), and often at an end, next to a multiple of `unit`, or made of long runs.
  mpz_class Between(const mpz_class& low, const mpz_class& high, const mpz_class& unit) {
    const mpz_class span = high - low, near = random_.Below(3);
    switch (random_.Below(5)) {
      case 0:
        return low + near;
      case 1:
        return high - 1 - near;
      case 2:
        return low + Mod(unit * random_.Below(64) + near - 1 - low, span);
      default:
        return low + Mod(UniformOrRuns(random_, BitLength(span)) - low, span);
    }
  }

  fp Element(int bound = 1) { return Pack<fp>(Between(0, bound * kP, kP)); }
  fp2 Element2(int bound = 1) { return {Element(bound), Element(bound)}; }

  fp2_wide Wide(int low, int high) {
    const auto half = [&] {
      return Pack<fp_wide>(Between(low * kP * kP, high * kP * kP, kP * kR));
    };
    return {half(), half()};
  }

  Random random_{381};
};

TEST_F(Bls12381Field, Sums) {
  for (int i = 0; i < kRounds; i++) {
    const fp2 a = Element2(), b = Element2();
    const auto [a0, a1] = Values(a);
    const auto [b0, b1] = Values(b);
    fp2 r;
    fp_add(&r.c0, &a.c0, &b.c0);
    fp_sub(&r.c1, &a.c1, &b.c1);
    ASSERT_EQ(Values(r), Reduced(a0 + b0, a1 - b1));
    fp_add_lazy(&r.c0, &a.c0, &b.c0);
    fp_half(&r.c1, &a.c1);
    ASSERT_EQ(Values(r), Pair(a0 + b0, a1 * (kP + 1) / 2 % kP));
    fp2_add(&(r = a), &r, &b);
    ASSERT_EQ(Values(r), Reduced(a0 + b0, a1 + b1));
    fp2_sub(&(r = b), &a, &r);
    ASSERT_EQ(Values(r), Reduced(a0 - b0, a1 - b1));
    fp2_mul_xi(&(r = a), &r);
    ASSERT_EQ(Values(r), Reduced(a0 - a1, a0 + a1));
    fp2_add_lazy(&r, &a, &b);
    ASSERT_EQ(Values(r), Pair(a0 + b0, a1 + b1));
    fp2_scale(&r, &r, i % 13);
    ASSERT_EQ(Values(r), Reduced((a0 + b0) * (i % 13), (a1 + b1) * (i % 13)));
  }
}

TEST_F(Bls12381Field, Products) {
  for (int i = 0; i < kRounds; i++) {
    const fp2 a = Element2(2), b = Element2(2), c = Element2();
    const auto [a0, a1] = Values(a);
    const auto [b0, b1] = Values(b);
    const auto [c0, c1] = Values(c);
    fp2 r = a;
    fp_mul(&r.c0, &r.c0, &b.c0);
    fp_sqr(&r.c1, &r.c1);
    ASSERT_EQ(Values(r), Reduced(a0 * b0 * kInverseR, a1 * a1 * kInverseR));
    const Pair product = Reduced((a0 * b0 - a1 * b1) * kInverseR, (a0 * b1 + a1 * b0) * kInverseR);
    fp_mul_sub(&r.c0, &a.c0, &b.c0, &a.c1, &b.c1);
    fp_mul_add(&r.c1, &a.c0, &b.c1, &a.c1, &b.c0);
    ASSERT_EQ(Values(r), product);
    fp2_mul(&(r = a), &r, &b);
    ASSERT_EQ(Values(r), product);
    fp2_mul(&(r = b), &a, &r);
    ASSERT_EQ(Values(r), product);
    fp2_sqr(&(r = c), &r);
    ASSERT_EQ(Values(r), Reduced((c0 * c0 - c1 * c1) * kInverseR, 2 * c0 * c1 * kInverseR));

    fp run[2] = {a.c0, a.c1};
    fp_sqr_run(run, 2, 2);
    const auto fourth = [](const mpz_class& x) -> mpz_class {
      return x * x * x * x * kInverseR * kInverseR * kInverseR;
    };
    ASSERT_EQ(Reduced(Value(run[0]), Value(run[1])), Reduced(fourth(a0), fourth(a1)));
    ASSERT_LT(std::max(Value(run[0]), Value(run[1])), 2 * kP);
  }
}

TEST_F(Bls12381Field, WideProductsAndSumsAreExact) {
  for (int i = 0; i < kRounds; i++) {
    const fp2 a = Element2(4), b = Element2(4), c = Element2();
    const auto [a0, a1] = Values(a);
    const auto [b0, b1] = Values(b);
    const auto [c0, c1] = Values(c);
    fp2_wide r;
    fp2_mul_wide(&r, &a, &b);
    ASSERT_EQ(Values(r), Pair(a0 * b0 - a1 * b1, a0 * b1 + a1 * b0));
    fp2_sqr_wide(&r, &c);
    ASSERT_EQ(Values(r), Pair((c0 + c1) * (c0 - c1 + kP), 2 * c0 * c1));

    const fp2_wide x = Wide(-16, 16), y = Wide(-16, 16), z = Wide(-16, 16);
    const auto [x0, x1] = Values(x);
    const auto [y0, y1] = Values(y);
    const auto [z0, z1] = Values(z);
    fp2_wide_add(&(r = x), &r, &y);
    ASSERT_EQ(Values(r), Pair(x0 + y0, x1 + y1));
    fp2_wide_sub(&(r = y), &x, &r);
    ASSERT_EQ(Values(r), Pair(x0 - y0, x1 - y1));
    fp2_wide_sub2(&(r = x), &r, &y, &z);
    ASSERT_EQ(Values(r), Pair(x0 - y0 - z0, x1 - y1 - z1));
    fp2_wide_add_xi(&(r = x), &r, &y);
    ASSERT_EQ(Values(r), Pair(x0 + y0 - y1, x1 + y0 + y1));
  }
}

TEST_F(Bls12381Field, Reductions) {
  for (int i = 0; i < kRounds; i++) {
    const fp2 a = Element2();
    const auto expected = [&](const fp2_wide& t, int t_factor, int a_factor) {
      return Reduced(t_factor * Value(t.c0) * kInverseR + a_factor * Value(a.c0),
                     t_factor * Value(t.c1) * kInverseR + a_factor * Value(a.c1));
    };
    const fp2_wide any = Wide(-29, 29), for_plus = Wide(-9, 5), for_minus = Wide(-3, 7);
    fp2 r;
    fp2_reduce(&r, &any);
    ASSERT_EQ(Values(r), expected(any, 1, 0));
    fp2_reduce_3t_plus_2a(&(r = a), &for_plus, &r);
    ASSERT_EQ(Values(r), expected(for_plus, 3, 2));
    fp2_reduce_3t_minus_2a(&(r = a), &for_minus, &r);
    ASSERT_EQ(Values(r), expected(for_minus, 3, -2));
  }
}

TEST_F(Bls12381Field, InversesAndSigns) {
  for (int i = 0; i < 100; i++) {
    const mpz_class x = Between(0, kP, kP / 2);
    fp a;
    ASSERT_TRUE(fp_read(&a, BigEndian(x, FP_SIZE).data()));
    EXPECT_EQ(fp_sgn0(&a) != 0, x % 2 == 1);
    EXPECT_EQ(fp_is_high(&a) != 0, x > kP / 2);
    const fp2 real = {a, {}}, imaginary = {{}, a};
    for (const fp2& b : {real, imaginary}) {
      EXPECT_EQ(fp2_sgn0(&b), fp_sgn0(&a));
      EXPECT_EQ(fp2_is_high(&b), fp_is_high(&a));
    }
    fp_invert(&a, &a);
    EXPECT_EQ(Value(a), x == 0 ? x : Inverse(x) * kR % kP);
  }
}

// Zero, and halves that are zero, come up often here: they are the exceptional cases.
TEST_F(Bls12381Field, SquareRootsOfRatios) {
  const fp2 z = {Pack<fp>(Mod(-2 * kR, kP)), Pack<fp>(Mod(-kR, kP))};
  for (int i = 0; i < 100; i++) {
    fp2 u[2] = {Element2(), Element2()}, v[2] = {fp2_one, Element2()}, root[2];
    if (i % 4 < 2) (i % 4 == 0 ? u[0].c0 : u[0].c1) = {};
    if (fp2_is_zero(&v[1])) continue;
    limb is_square[2];
    fp2_sqrt_ratios(root, is_square, u, v, 2);
    for (int k = 0; k < 2; k++) {
      fp2_sqr(&root[k], &root[k]);
      fp2_mul(&root[k], &root[k], &v[k]);
      if (fp2_is_zero(&u[k])) {
        EXPECT_TRUE(is_square[k]);
      }
      if (!is_square[k]) fp2_mul(&u[k], &u[k], &z);
      ASSERT_EQ(Values(root[k]), Values(u[k]));
    }
  }
}

}  // namespace
}  // namespace curvet::test
