// The cost of each instruction of a Cortex-M0+ with no wait states and the one-cycle multiplier
// (Arm's Cortex-M0+ Technical Reference Manual, table 3.1).
#pragma once

#include <cstdint>

namespace curvet::m0 {

struct Timing {
  uint8_t cycles = 0;      // 0 for what ARMv6-M lacks, and for what traps or waits
  bool branches = false;   // a conditional branch, which takes one more cycle when taken
  bool lowers_sp = false;  // may do so
};

// `opcode` is the instruction's first halfword.
const Timing& TimingOf(uint16_t opcode);

// Whether the conditional branch `opcode` is taken with these status flags.
bool IsTaken(uint16_t opcode, uint32_t apsr);

}  // namespace curvet::m0
