#pragma once

#include <gtest/gtest.h>

#include "curvet/cpu.h"

namespace curvet::test {

// Runs a suite once for each back end of run-time-modulus arithmetic that the processor has.
class OnEachModularBackEnd : public testing::TestWithParam<unsigned> {
 public:
  static auto All() {
    constexpr unsigned kAdx = CURVET_CPU_ADX | CURVET_CPU_AVX2;
    return testing::Values(CURVET_CPU_PORTABLE, kAdx, kAdx | CURVET_CPU_IFMA);
  }

 protected:
  void SetUp() override {
    if ((GetParam() & ~available_) != 0) GTEST_SKIP() << "this back end is not available";
    curvet_cpu_use(GetParam());
  }

  void TearDown() override { curvet_cpu_use(available_); }

 private:
  unsigned available_ = curvet_cpu_features();
};

}  // namespace curvet::test
