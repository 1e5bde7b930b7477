// What has a back end of vector lanes, on each back end that the processor has.
#include <sodium.h>

#include <set>

#include "core/curve25519/model.h"
#include "curvet/ed25519.h"
#include "curvet/x25519.h"
#include "support/back_ends.h"
#include "support/trace.h"

namespace curvet::test::curve25519 {
namespace {

using Lanes25519 = OnEachModularBackEnd;

TEST_P(Lanes25519, BatchesSignAsLibsodiumDoes) {
  Random random(1);
  for (const size_t count : {0, 1, 3, 4, 7, 8, 9, 31, 32, 33, 77}) {
    const Bytes seed = random.Take(32);
    Bytes public_key(32), private_key(64), expected(64 * count + 1), signatures = expected;
    crypto_sign_seed_keypair(public_key.data(), private_key.data(), seed.data());
    std::vector<Bytes> messages(count);
    std::vector<const uint8_t*> pointers;
    std::vector<size_t> lengths;
    for (size_t i = 0; i < count; i++) {
      if (i % 5 != 2) messages[i] = random.Take(random.Below(300));
      pointers.push_back(messages[i].data());
      lengths.push_back(messages[i].size());
      crypto_sign_detached(&expected[64 * i], nullptr, pointers[i], lengths[i], private_key.data());
    }
    curvet_ed25519_private_key key;
    curvet_ed25519_private_key_from_seed(&key, seed.data());
    curvet_ed25519_sign_batch(signatures.data(), &key, pointers.data(), lengths.data(), count);
    ASSERT_EQ(signatures, expected) << count;
  }
}

TEST_P(Lanes25519, EveryEntryOfTheGeneratorsTableIsRightWithEitherSign) {
  const mpz_class l = Raw(SCALAR_ORDER), top = mpz_class(1) << 255;
  std::vector<mpz_class> values = {0, 1, 2, l - 1, l, l + 1, 2 * l, top - 1};
  for (int digit = 1; digit < 32; digit += 2) {
    values.emplace_back(digit * ((top - 1) / 31));                  // that digit in each row
    values.emplace_back(top / 32 - digit * ((top / 32 - 1) / 31));  // its negative, below a 1
  }
  std::vector<scalar> k;
  k.reserve(values.size());
  for (const mpz_class& value : values) k.push_back(Make<scalar>(value));
  std::vector<edwards_point> together(k.size());
  curvet_edwards25519_mulgen_many(together.data(), k.data(), k.size());
  for (size_t i = 0; i < k.size(); i++) {
    Bytes expected(32);
    // It reports the identity as a failure, but writes it.
    ASSERT_EQ(crypto_scalarmult_ed25519_base_noclamp(expected.data(),
                                                     LittleEndian(values[i]).data()) != 0,
              values[i] % l == 0);
    edwards_point alone;
    curvet_edwards25519_mulgen(&alone, &k[i]);
    for (const edwards_point& r : {alone, together[i]}) {
      ASSERT_EQ(EncodeEdwards(r), expected) << i;
      ASSERT_EQ(Mod(Value(r.x) * Value(r.y)), Mod(Value(r.z) * Value(r.t))) << i;
    }
  }
}

TEST_P(Lanes25519, ProductsSideBySideAgreeWithLibsodium) {
  Random random(4);
  const mpz_class l = Raw(SCALAR_ORDER), top = mpz_class(1) << 255;
  std::vector<mpz_class> values = {0, 1, l - 1, l, top - 1};
  for (int digit = 1; digit < 16; digit++) values.emplace_back(digit * (top / 8 / 15));
  while (values.size() < 66) values.push_back(UniformOrRuns(random, 255));
  auto value = values.begin();
  for (size_t count = 0; count <= 11; count++) {
    std::vector<edwards_product> products(count);
    std::vector<edwards_product*> pointers;
    std::vector<Bytes> expected(count, Bytes(32));
    for (size_t i = 0; i < count; i++, ++value) {
      const auto logarithm = Make<scalar>(i == 2 ? 0 : UniformOrRuns(random, 252));
      curvet_edwards25519_mulgen(&products[i].point, &logarithm);
      products[i].k = Make<scalar>(*value);
      pointers.push_back(&products[i]);
      const mpz_class both = Raw(logarithm) * *value % l;
      ASSERT_EQ(crypto_scalarmult_ed25519_base_noclamp(expected[i].data(),
                                                       LittleEndian(both).data()) != 0,
                both == 0);
    }
    curvet_edwards25519_mul_many(pointers.data(), count);
    for (size_t i = 0; i < count; i++) {
      const edwards_point& r = products[i].point;
      ASSERT_EQ(EncodeEdwards(r), expected[i]) << i << " of " << count;
      ASSERT_EQ(Mod(Value(r.x) * Value(r.y)), Mod(Value(r.z) * Value(r.t)));
    }
  }
}

TEST_P(Lanes25519, TheLadderAgreesWithLibsodiumOnLongRunsOfBits) {
  Random random(2);
  for (int i = 0; i < 300; i++) {
    const Bytes key = LittleEndian(UniformOrRuns(random, 256));
    const Bytes point = LittleEndian(i < 40 ? Prime() - 20 + i : UniformOrRuns(random, 256));
    Bytes expected(32), shared(32);
    const bool small_order = crypto_scalarmult(expected.data(), key.data(), point.data()) != 0;
    ASSERT_EQ(curvet_x25519(shared.data(), key.data(), point.data()),
              small_order ? CURVET_BAD_POINT : CURVET_OK);
    ASSERT_EQ(shared, expected) << i;
  }
}

INSTANTIATE_TEST_SUITE_P(, Lanes25519, Lanes25519::All());

#ifdef CURVET_TEST_CAN_TRACE
// Valgrind sees only an emulation of the IFMA kernels. This follows the real instructions.
TEST(Ifma25519, RunsTheSameInstructionsForAnyScalar) {
  if ((curvet_cpu_features() & CURVET_CPU_IFMA) == 0) GTEST_SKIP() << "no AVX-512 IFMA";
  std::set<uint64_t> traces;
  for (const Bytes& key : {Bytes(32), Random(3).Take(32)}) {
    Bytes point(32);
    int reports = 0;
    // Stepping is slow, so the trace ends at the second report, 15 steps up the ladder.
    const curvet_progress progress = {[](void* count) {
                                        if (++*static_cast<int*>(count) == 2) StopTracing();
                                      },
                                      &reports};
    const auto exchange = [&] {
      reports = 0;
      curvet_x25519_public_key(point.data(), key.data());
      EXPECT_EQ(curvet_x25519_with_progress(point.data(), key.data(), point.data(), &progress),
                CURVET_OK);
    };
    exchange();  // binds the symbols of shared libraries
    traces.insert(Trace(exchange));
  }
  EXPECT_EQ(traces.size(), 1);
}

TEST(Ifma25519, RunsTheSameInstructionsForAnyProducts) {
  if ((curvet_cpu_features() & CURVET_CPU_IFMA) == 0) GTEST_SKIP() << "no AVX-512 IFMA";
  Random random(5);
  std::set<uint64_t> traces;
  for (const bool is_zero : {true, false}) {
    edwards_product products[4];
    for (edwards_product& product : products) {
      product.k = Make<scalar>(is_zero ? 0 : UniformOrRuns(random, 252));
      curvet_edwards25519_mulgen(&product.point, &product.k);
    }
    edwards_product* const pointers[] = {products, products + 1, products + 2, products + 3};
    const auto multiply = [&] { curvet_edwards25519_mul_many(pointers, 4); };
    multiply();  // binds the symbols of shared libraries
    traces.insert(Trace(multiply));
  }
  EXPECT_EQ(traces.size(), 1);
}
#endif

}  // namespace
}  // namespace curvet::test::curve25519
