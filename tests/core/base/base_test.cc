#include "curvet/base.h"

#include <gtest/gtest.h>

#include "base/ct.h"
#include "curvet/cpu.h"
#include "support/bytes.h"

namespace curvet::test {
namespace {

TEST(Base, EqualSeesEveryBit) {
  const Bytes a = Random(1).Take(33);
  EXPECT_TRUE(curvet_equal(a.data(), Bytes(a).data(), a.size()));
  EXPECT_TRUE(curvet_equal(nullptr, nullptr, 0));
  for (size_t bit = 0; bit < 8 * a.size(); bit++) {
    Bytes b = a;
    b[bit / 8] ^= 1 << bit % 8;
    EXPECT_FALSE(curvet_equal(a.data(), b.data(), a.size())) << bit;
  }
}

TEST(Base, WipeStaysInsideItsRange) {
  Bytes bytes = FromHex("ffffffffff");
  curvet_wipe(&bytes[1], 3);
  EXPECT_EQ(ToHex(bytes), "ff000000ff");
}

TEST(Base, MasksHoldAtTheEdges) {
  for (uint32_t a : {0u, 1u, 0x7FFFFFFFu, 0x80000000u, 0xFFFFFFFFu}) {
    EXPECT_EQ(ct_is_zero32(a), a == 0 ? ~0u : 0);
    EXPECT_EQ(ct_is_zero64(uint64_t{a} << 32), a == 0 ? ~uint64_t{0} : 0);
    EXPECT_EQ(ct_less31(a >> 1, 0x3FFFFFFF), a >> 1 < 0x3FFFFFFF ? ~0u : 0);
  }
}

TEST(Cpu, PortableCanBeChosenAndLeft) {
  const unsigned before = curvet_cpu_features();
  curvet_cpu_use(CURVET_CPU_PORTABLE);
  EXPECT_EQ(curvet_cpu_features(), 0);
  curvet_cpu_use(before);
  EXPECT_EQ(curvet_cpu_features(), before);
}

}  // namespace
}  // namespace curvet::test
