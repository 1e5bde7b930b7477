#include <bit>

#include "core/bls12_381/support.h"
#include "curvet/sha2.h"

namespace curvet::test {
namespace {

curvet_bls12_381_scalar Scalar(const mpz_class& x) {
  curvet_bls12_381_scalar k;
  EXPECT_EQ(curvet_bls12_381_scalar_decode(&k, BigEndian(Mod(x, kOrder), 32).data()), CURVET_OK);
  return k;
}

mpz_class Value(const curvet_bls12_381_scalar& k) {
  Bytes bytes(32);
  curvet_bls12_381_scalar_encode(bytes.data(), &k);
  return ToInteger(bytes);
}

// Those whose digits in base -z are at their bounds, and random ones.
std::vector<mpz_class> Scalars(int random_ones) {
  std::vector<mpz_class> scalars = {0, 1, 2, kOrder - 2, kOrder - 1};
  for (mpz_class power = -kZ; power < kOrder; power *= -kZ) {
    scalars.insert(scalars.end(), {power - 1, power, power + 1});
  }
  Random random(255);
  for (int i = 0; i < random_ones; i++) scalars.emplace_back(UniformOrRuns(random, 255) % kOrder);
  return scalars;
}

template <typename G>
typename G::Point Multiple(const mpz_class& k) {
  typename G::Point point;
  const curvet_bls12_381_scalar factor = Scalar(k);
  G::generator(&point);
  G::mul(&point, &point, &factor);
  return point;
}

template <typename G>
Bytes Compressed(const typename G::Point& point) {
  Bytes bytes(G::kSize);
  G::encode(bytes.data(), &point);
  return bytes;
}

TEST(Bls12381Scalar, MatchesIntegers) {
  const std::vector<mpz_class> scalars = Scalars(20);
  for (const mpz_class& x : scalars) {
    const curvet_bls12_381_scalar a = Scalar(x);
    curvet_bls12_381_scalar r;
    EXPECT_EQ(curvet_bls12_381_scalar_is_zero(&a), x == 0);
    curvet_bls12_381_scalar_neg(&r, &a);
    EXPECT_EQ(Value(r), Mod(-x, kOrder));
    curvet_bls12_381_scalar_invert(&(r = a), &r);
    EXPECT_EQ(x == 0 ? Value(r) + 1 : mpz_class(Value(r) * x % kOrder), 1);
    for (const mpz_class& y : scalars) {
      curvet_bls12_381_scalar_add(&(r = Scalar(y)), &a, &r);
      EXPECT_EQ(Value(r), (x + y) % kOrder);
      curvet_bls12_381_scalar_mul(&(r = Scalar(y)), &a, &r);
      EXPECT_EQ(Value(r), x * y % kOrder);
    }
  }
}

TEST(Bls12381Scalar, ReducesAnyLengthButDecodesOnlyCanonicalBytes) {
  Random random(1);
  curvet_bls12_381_scalar k;
  for (size_t len = 0; len < 100; len++) {
    for (const Bytes& bytes : {random.Take(len), Bytes(len, 0xFF)}) {
      curvet_bls12_381_scalar_reduce(&k, bytes.data(), len);
      EXPECT_EQ(Value(k), ToInteger(bytes) % kOrder);
    }
  }
  for (const Bytes& bytes : {BigEndian(kOrder, 32), Bytes(32, 0xFF)}) {
    EXPECT_EQ(curvet_bls12_381_scalar_decode(&k, bytes.data()), CURVET_BAD_SCALAR);
    EXPECT_EQ(Value(k), 0);
  }
}

template <typename G>
class Bls12381Group : public testing::Test {};
using Groups = testing::Types<G1, G2>;
TYPED_TEST_SUITE(Bls12381Group, Groups);

TYPED_TEST(Bls12381Group, EndomorphismsAgreeWithPlainMultiplication) {
  using G = TypeParam;
  typename G::Point point;
  G::generator(&point);
  const CurvePoint generator(G::Curve(), Compressed<G>(point));
  for (const mpz_class& k : Scalars(20)) {
    EXPECT_EQ(Compressed<G>(Multiple<G>(k)), (generator * k).Encode()) << k;
  }
  EXPECT_EQ((generator * kOrder).Encode(), EncodedIdentity(G::Curve()));
}

TYPED_TEST(Bls12381Group, AdditionHasNoExceptions) {
  using G = TypeParam;
  for (int i = -2; i <= 2; i++) {
    typename G::Point a = Multiple<G>(i), r;
    for (int j = -2; j <= 2; j++) {
      const typename G::Point b = Multiple<G>(j);
      EXPECT_EQ(G::equal(&a, &b), i == j);
      G::add(&r, &a, &b);
      EXPECT_EQ(Compressed<G>(r), Compressed<G>(Multiple<G>(i + j)));
      EXPECT_EQ(G::is_identity(&r), i + j == 0);
    }
    G::neg(&r, &a);
    EXPECT_EQ(Compressed<G>(r), Compressed<G>(Multiple<G>(-i)));
  }
  typename G::Point identity = Multiple<G>(0);
  const curvet_bls12_381_scalar k = Scalar(-5);
  G::mul(&identity, &identity, &k);
  EXPECT_TRUE(G::is_identity(&identity));
  const typename G::Point one = Multiple<G>(1);
  G::add(&identity, &identity, &one);
  EXPECT_EQ(Compressed<G>(identity), Compressed<G>(one));
}

TYPED_TEST(Bls12381Group, MultiMulWorksWithAnyScratchSize) {
  using G = TypeParam;
  std::vector<typename G::Point> points;
  std::vector<curvet_bls12_381_scalar> scalars;
  mpz_class total = 0;
  for (const mpz_class& k : Scalars(26)) {
    const size_t count = points.size(), enough = G::scratch_size(count);
    if (count < 3 || count == 39) {
      for (const size_t len : {size_t{0}, enough - 1, enough}) {
        Bytes scratch(1 + len);
        typename G::Point r;
        G::multi_mul(&r, points.data(), scalars.data(), count, scratch.data() + 1, len);
        EXPECT_EQ(Compressed<G>(r), Compressed<G>(Multiple<G>(total))) << count << " " << len;
      }
    }
    const int logarithm = static_cast<int>(count + 4) % 7 - 3;  // repeats, opposites and 0
    points.push_back(Multiple<G>(logarithm));
    scalars.push_back(Scalar(k));
    total += k * logarithm;
  }
}

TYPED_TEST(Bls12381Group, EncodingsRoundTrip) {
  using G = TypeParam;
  for (int k = -4; k <= 4; k++) {
    const typename G::Point point = Multiple<G>(k);
    for (const Bytes& bytes : {Compressed<G>(point), Uncompressed<G>(point)}) {
      typename G::Point r;
      EXPECT_EQ(G::decode_or_identity(&r, bytes.data(), bytes.size()), CURVET_OK);
      EXPECT_TRUE(G::equal(&r, &point));
      EXPECT_EQ(G::decode(&r, bytes.data(), bytes.size()), k == 0 ? CURVET_BAD_POINT : CURVET_OK);
    }
  }
}

TYPED_TEST(Bls12381Group, RefusesAllOtherBytes) {
  using G = TypeParam;
  List bad = {{}, Bytes(G::kSize), Bytes(2 * G::kSize), Bytes(G::kSize, 0xFF)};
  for (const int k : {0, 1}) {
    for (const Bytes& good : {Compressed<G>(Multiple<G>(k)), Uncompressed<G>(Multiple<G>(k))}) {
      bad.insert(bad.end(), {Join(good, {0}), Bytes(good.begin(), good.end() - 1)});
      bad.emplace_back(good).back() ^= 1;
      for (int flags = 0x20; flags <= 0xE0; flags += 0x20) {
        const bool is_negation = flags == 0x20 && k == 1 && good.size() == G::kSize;
        if (!is_negation) bad.emplace_back(good).front() ^= flags;
      }
      for (size_t at = FP_SIZE; at < good.size(); at += FP_SIZE) {  // a coordinate plus p
        const Bytes field(&good[at], &good[at] + FP_SIZE);
        std::ranges::copy(BigEndian(ToInteger(field) + kP, FP_SIZE), &bad.emplace_back(good)[at]);
      }
    }
  }
  const CurvePoint small = CurvePoint::OfSmallOrder(G::Curve());
  const CurvePoint generator(G::Curve(), Compressed<G>(Multiple<G>(1)));
  bad.insert(bad.end(), {small.Encode(), (small + generator).Encode()});
  for (const Bytes& bytes : bad) {
    typename G::Point r = Multiple<G>(1);
    EXPECT_EQ(G::decode_or_identity(&r, bytes.data(), bytes.size()), CURVET_BAD_POINT)
        << ToHex(bytes);
    EXPECT_TRUE(G::is_identity(&r));
  }
}

TYPED_TEST(Bls12381Group, RefusesAnEmptyTagAndHashesALongOne) {
  using G = TypeParam;
  const Bytes message = FromText("abc");
  for (const auto hash : {G::hash_to_curve, G::encode_to_curve}) {
    typename G::Point r, expected;
    EXPECT_EQ(hash(&r, message.data(), message.size(), nullptr, 0), CURVET_BAD_ARGUMENT);
    EXPECT_TRUE(G::is_identity(&r));
    for (const size_t len : {255, 256}) {
      const Bytes dst(len, 'x'), prefixed = Join(FromText("H2C-OVERSIZE-DST-"), dst);
      uint8_t digest[CURVET_SHA256_SIZE];
      curvet_sha256(digest, prefixed.data(), prefixed.size());
      ASSERT_EQ(hash(&r, message.data(), message.size(), dst.data(), len), CURVET_OK);
      ASSERT_EQ(hash(&expected, message.data(), message.size(), digest, sizeof digest), CURVET_OK);
      EXPECT_EQ(G::equal(&r, &expected), len > 255);
    }
  }
}

// No message is known to reach these inputs. `zero` is what blst's map gives for u = 0.
template <typename Point, typename Field>
void CheckExceptionalInputs(const group& g, void (*map)(Point*, const Field*, size_t),
                            const Field& u, const Field& minus_u, const char* zero) {
  const auto image = [&](std::vector<Field> elements) {
    Point r;
    Bytes bytes(g.encoded_size);
    map(&r, elements.data(), elements.size());
    g.clear_cofactor(&r);
    g.compress(bytes.data(), &r);
    return bytes;
  };
  EXPECT_EQ(ToHex(image({Field{}})), zero);
  EXPECT_EQ(image({u, u}), (CurvePoint(g, image({u})) * 2).Encode());
  EXPECT_EQ(image({u, minus_u}), EncodedIdentity(g));
}

TEST(Bls12381Map, HandlesZeroAndEqualOrOppositeImages) {
  fp2 minus_one;
  fp2_neg(&minus_one, &fp2_one);
  CheckExceptionalInputs(g1_group, g1_map_elements, fp_one, minus_one.c0,
                         "91a9a0372b8f332d5c30de9ad14e50372a73fa4c45d5f2fa5097f2d6fb93bcac592f2e171"
                         "1ac43db0519870c7d0ea415");
  CheckExceptionalInputs(g2_group, g2_map_elements, fp2_one, minus_one,
                         "8a67d12118b5a35bb02d2e86b3ebfa7e23410db93de39fb06d7025fa95e96ffa428a7a27c"
                         "3ae4dd4b40bd251ac658892018320896ec9eef9d5e619848dc29ce266f413d02dd31d9b9d"
                         "44ec0c79cd61f18b075ddba6d7bd20b7ff27a4b324bfce");
}

curvet_bls12_381_gt Pairing(const std::vector<std::pair<mpz_class, mpz_class>>& logarithms) {
  std::vector<curvet_bls12_381_g1> p;
  std::vector<curvet_bls12_381_g2> q;
  for (const auto& [a, b] : logarithms) {
    p.push_back(Multiple<G1>(a));
    q.push_back(Multiple<G2>(b));
  }
  curvet_bls12_381_gt r;
  curvet_bls12_381_pairing(&r, p.data(), q.data(), p.size());
  return r;
}

Bytes Encoded(const curvet_bls12_381_gt& a) {
  Bytes bytes(CURVET_BLS12_381_GT_SIZE);
  curvet_bls12_381_gt_encode(bytes.data(), &a);
  return bytes;
}

curvet_bls12_381_gt Power(const mpz_class& k) {
  static const curvet_bls12_381_gt base = Pairing({{1, 1}});
  const curvet_bls12_381_scalar exponent = Scalar(k);
  curvet_bls12_381_gt r = base;
  curvet_bls12_381_gt_pow(&r, &r, &exponent);
  return r;
}

TEST(Bls12381Pairing, OfTheGeneratorsIsThatOfArkworks) {
  Bytes digest(CURVET_SHA256_SIZE);
  curvet_sha256(digest.data(), Encoded(Pairing({{1, 1}})).data(), CURVET_BLS12_381_GT_SIZE);
  EXPECT_EQ(ToHex(digest), "06fa588b89fdfb034dbc1c163ecb3dfac228f552b643c7294cc5f2c4dc170b84");
}

TEST(Bls12381Pairing, IsBilinear) {
  for (const mpz_class& k : Scalars(4)) {
    EXPECT_EQ(Encoded(Pairing({{k, 1}})), Encoded(Power(k))) << k;
    EXPECT_EQ(Encoded(Pairing({{k, k}})), Encoded(Power(k * k))) << k;
  }
}

// The counts reach the projective loop, the affine one, and several passes.
TEST(Bls12381Pairing, MultipliesAnyNumberOfPairs) {
  for (const int count : {0, 2, 9, 10, 16, 17, 35}) {
    std::vector<std::pair<mpz_class, mpz_class>> logarithms;
    mpz_class total = 0;
    for (int i = 0; i < count; i++) {
      const auto& [a, b] = logarithms.emplace_back(i % 5 - 2, 1000 * (i % 7 - 3));
      total += a * b;
    }
    EXPECT_EQ(Encoded(Pairing(logarithms)), Encoded(Power(total))) << count;
  }
}

TEST(Bls12381Pairing, TheLoopChecksTheSubgroup) {
  const CurvePoint inside(g2_group, Compressed<G2>(Multiple<G2>(5)));
  const CurvePoint small = CurvePoint::OfSmallOrder(g2_group);
  for (const auto& [q, is_member] : {std::pair(inside, true), std::pair(inside * 0, true),
                                     std::pair(small, false), std::pair(inside + small, false)}) {
    miller_pair pair{};
    pair.p = g1_generator;
    pair.q = q.AsG2();
    fp12 f;
    miller_loop(&f, &pair, 1);
    EXPECT_EQ(miller_q_is_member(&pair) != 0, is_member);
  }
}

TEST(Bls12381Gt, IsAGroup) {
  const curvet_bls12_381_gt a = Power(5), b = Power(-3), sum = Power(2);
  curvet_bls12_381_gt r;
  curvet_bls12_381_gt_mul(&r, &a, &b);
  EXPECT_TRUE(curvet_bls12_381_gt_equal(&r, &sum));
  EXPECT_FALSE(curvet_bls12_381_gt_equal(&r, &a));
  EXPECT_FALSE(curvet_bls12_381_gt_is_one(&r));
  curvet_bls12_381_gt_invert(&r, &r);
  curvet_bls12_381_gt_mul(&r, &r, &sum);
  EXPECT_TRUE(curvet_bls12_381_gt_is_one(&r));
}

// Plain square and multiply, on any element of Fp12.
curvet_bls12_381_gt PowerInFp12(const curvet_bls12_381_gt& a, const mpz_class& exponent) {
  curvet_bls12_381_gt r = a;
  for (size_t bit = BitLength(exponent) - 1; bit-- > 0;) {
    curvet_bls12_381_gt_mul(&r, &r, &r);
    if (mpz_tstbit(exponent.get_mpz_t(), bit)) curvet_bls12_381_gt_mul(&r, &r, &a);
  }
  return r;
}

// A cyclotomic element whose B0 is 0, in the terms of cyclotomic.c. For any c with a root t of
// t^2 = (xi c^3 - 1) / (3 xi), take C0 = 2c / (3 + xi t^2), C1 = t C0 and B1 = c C0; then
// A1 = 2t C0 / c and A0 = 1 - 2 C0 / c.
curvet_bls12_381_gt ExceptionalElement() {
  const auto mul = [](fp2 a, const fp2& b) { return fp2_mul(&a, &a, &b), a; };
  const auto over = [&](const fp2& a, fp2 b) { return fp2_invert(&b, &b), mul(a, b); };
  const auto add = [](fp2 a, const fp2& b) { return fp2_add(&a, &a, &b), a; };
  const auto sub = [](fp2 a, const fp2& b) { return fp2_sub(&a, &a, &b), a; };
  const fp2 one = fp2_one, two = add(one, one), three = add(two, one), xi = {fp_one, fp_one};
  fp2 c = {}, t;
  for (limb is_square = 0; !is_square;) {
    c = add(c, one);
    const fp2 u = sub(mul(mul(xi, c), mul(c, c)), one), v = mul(three, xi);
    fp2_sqrt_ratios(&t, &is_square, &u, &v, 1);
  }
  const fp2 ratio = over(two, add(three, mul(xi, mul(t, t)))), c0 = mul(c, ratio);
  return std::bit_cast<curvet_bls12_381_gt>(fp12{{{sub(one, mul(two, ratio)), c0, mul(c, c0)}},
                                                 {{fp2{}, mul(mul(two, t), ratio), mul(t, c0)}}});
}

TEST(Bls12381Gt, CompressedSquaringsHandleTheirExceptionalCase) {
  const mpz_class group_order = kP * kP * (kP * kP - 1) + 1;
  const curvet_bls12_381_gt exceptional = ExceptionalElement();
  ASSERT_EQ(Encoded(PowerInFp12(exceptional, group_order)), Encoded(Power(0)));
  mpz_class exponent = 1 << 16;  // the first power to be decompressed
  mpz_invert(exponent.get_mpz_t(), exponent.get_mpz_t(), group_order.get_mpz_t());
  const curvet_bls12_381_gt base = PowerInFp12(exceptional, exponent);
  fp12 power = std::bit_cast<fp12>(base);
  cyclotomic_pow_z(&power, &power);
  EXPECT_EQ(Encoded(std::bit_cast<curvet_bls12_381_gt>(power)),
            Encoded(PowerInFp12(base, group_order + kZ)));
}

TEST(Bls12381Gt, DecodesOnlyElementsOfPrimeOrder) {
  const Bytes good = Encoded(Power(7));
  curvet_bls12_381_gt r;
  ASSERT_EQ(curvet_bls12_381_gt_decode(&r, good.data()), CURVET_OK);
  EXPECT_EQ(Encoded(r), good);

  curvet_bls12_381_gt outside = r;
  outside.opaque[0] ^= 1;
  mpz_class field_size;
  mpz_pow_ui(field_size.get_mpz_t(), kP.get_mpz_t(), 12);
  const curvet_bls12_381_gt cyclotomic = PowerInFp12(outside, (field_size - 1) / 4513);
  ASSERT_FALSE(curvet_bls12_381_gt_is_one(&cyclotomic));
  curvet_bls12_381_gt_mul(&r, &r, &cyclotomic);

  const Bytes rest(good.begin() + FP_SIZE, good.end()), first(good.data(), &good[FP_SIZE]);
  for (const Bytes& bytes :
       {Bytes(good.size()), Encoded(Power(0)), Encoded(outside), Encoded(cyclotomic), Encoded(r),
        Join(BigEndian(kP - 1, FP_SIZE), Bytes(rest.size())),
        Join(BigEndian(ToInteger(first) + kP, FP_SIZE), rest)}) {
    EXPECT_EQ(curvet_bls12_381_gt_decode(&r, bytes.data()), CURVET_BAD_POINT);
    EXPECT_TRUE(curvet_bls12_381_gt_is_one(&r));
  }
}

}  // namespace
}  // namespace curvet::test
