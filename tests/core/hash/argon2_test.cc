#include "curvet/argon2.h"

#include <argon2.h>
#include <gtest/gtest.h>

#include "support/bytes.h"

namespace curvet::test {
namespace {

void ExpectAgreement(Random& random, curvet_argon2id_costs costs, size_t out_len) {
  const Bytes password = random.Take(random.Below(200));
  const Bytes salt = random.Take(8 + random.Below(130));
  Bytes expected(out_len);
  ASSERT_EQ(argon2id_hash_raw(costs.passes, costs.memory_kib, costs.lanes, password.data(),
                              password.size(), salt.data(), salt.size(), expected.data(), out_len),
            ARGON2_OK);

  const size_t size = curvet_argon2id_memory_size(&costs);
  const size_t misalignment = random.Below(64);
  Bytes memory(misalignment + size, 0xA5);
  Bytes out(out_len);
  ASSERT_EQ(curvet_argon2id(out.data(), out_len, password.data(), password.size(), salt.data(),
                            salt.size(), &costs, memory.data() + misalignment, size),
            CURVET_OK);
  EXPECT_EQ(out, expected) << costs.memory_kib << " KiB, " << costs.passes << " passes, "
                           << costs.lanes << " lanes";
  Bytes wiped(misalignment, 0xA5);
  wiped.resize(memory.size());
  EXPECT_TRUE(memory == wiped);
}

TEST(Argon2id, AgreesWithLibargon2AtSmallCosts) {
  Random random(1);
  for (uint32_t i = 0; i < 140; i++) {
    const uint32_t lanes = 1 + i % 7;
    const auto spare = static_cast<uint32_t>(i < 14 ? 0 : random.Below(100));
    ExpectAgreement(random, {8 * lanes + spare, 1 + i % 3, lanes}, 4 + i);
  }
}

TEST(Argon2id, AgreesWhenASegmentNeedsSeveralAddressBlocks) {
  Random random(2);
  ExpectAgreement(random, {1030, 2, 1}, 1025);
  ExpectAgreement(random, {5000, 1, 3}, 32);
  ExpectAgreement(random, {8192, 3, 4}, 64);
}

TEST(Argon2id, RefusesParametersOutOfRange) {
  Bytes memory(1 << 16);
  const Bytes salt(8);
  Bytes out(4, 7);
  const auto run = [&](curvet_argon2id_costs costs, size_t out_len, size_t salt_len, size_t room) {
    return curvet_argon2id(out.data(), out_len, nullptr, 0, salt.data(), salt_len, &costs,
                           memory.data(), room);
  };
  for (const curvet_argon2id_costs costs :
       {curvet_argon2id_costs{7, 1, 1}, {31, 1, 4}, {8, 0, 1}, {8, 1, 0}, {~0U, 1, 1 << 24}}) {
    EXPECT_EQ(curvet_argon2id_memory_size(&costs), 0);
    EXPECT_EQ(run(costs, 4, 8, memory.size()), CURVET_BAD_ARGUMENT);
  }
  const curvet_argon2id_costs least = {8, 1, 1};
  const size_t size = curvet_argon2id_memory_size(&least);
  EXPECT_EQ(run(least, 3, 8, size), CURVET_BAD_ARGUMENT);
  EXPECT_EQ(run(least, size_t{1} << 32, 8, size), CURVET_BAD_ARGUMENT);
  EXPECT_EQ(run(least, 4, 7, size), CURVET_BAD_ARGUMENT);
  EXPECT_EQ(run(least, 4, 8, size - 1), CURVET_BAD_ARGUMENT);
  EXPECT_EQ(out, Bytes(4, 7));
  EXPECT_EQ(run(least, 4, 8, size), CURVET_OK);
}

}  // namespace
}  // namespace curvet::test
