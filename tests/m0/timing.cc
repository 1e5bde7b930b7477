#include "m0/timing.h"

#include <string_view>
#include <vector>

namespace curvet::m0 {
namespace {

// In a pattern, each bit marked 'r' is a register in a list, and costs a cycle when set.
struct Rule {
  std::string_view pattern;
  Timing timing;
};

// The first match counts.
constexpr Rule kRules[] = {
    {"00..............", {1}},               // shifts, ADDS, SUBS, MOVS, CMP
    {"010000..........", {1}},               // data processing, MULS
    {"01000101........", {1}},               // CMP with high registers
    {"01000111.....000", {2}},               // BX, BLX
    {"01000111........", {0}},               //
    {"010001.01....111", {2}},               // ADD, MOV to PC
    {"010001.01....101", {1, false, true}},  // ADD, MOV to SP
    {"010001.0........", {1}},               // ADD, MOV
    {"01..............", {2}},               // loads and stores
    {"100.............", {2}},               // loads and stores
    {"1010............", {1}},               // ADR, ADD from SP
    {"10110000........", {1, false, true}},  // ADD, SUB to SP
    {"10110010........", {1}},               // SXTH, SXTB, UXTH, UXTB
    {"1011010rrrrrrrrr", {1, false, true}},  // PUSH
    {"10110110011.0010", {1}},               // CPS
    {"1011101010......", {0}},               //
    {"10111010........", {1}},               // REV, REV16, REVSH
    {"10111100rrrrrrrr", {1}},               // POP
    {"1011110rrrrrrrrr", {3}},               // POP with PC
    {"101111110.000000", {1}},               // NOP, SEV
    {"1100....rrrrrrrr", {1}},               // STM, LDM
    {"1101111.........", {0}},               // UDF, SVC
    {"1101............", {1, true}},         // B with a condition
    {"11100...........", {2}},               // B
    {"11110...........", {3, false, true}},  // BL, MSR, MRS, barriers
};

Timing Look(uint16_t opcode) {
  for (const Rule& rule : kRules) {
    Timing timing = rule.timing;
    bool matches = true;
    for (int i = 0; i < 16 && matches; i++) {
      const int bit = opcode >> (15 - i) & 1;
      if (rule.pattern[i] == 'r') timing.cycles += bit;
      matches = rule.pattern[i] != '0' + (bit ^ 1);
    }
    if (matches) return timing;
  }
  return {};
}

}  // namespace

const Timing& TimingOf(uint16_t opcode) {
  static const std::vector<Timing> table = [] {
    std::vector<Timing> timings(1 << 16);
    for (size_t i = 0; i < timings.size(); i++) timings[i] = Look(static_cast<uint16_t>(i));
    return timings;
  }();
  return table[opcode];
}

bool IsTaken(uint16_t opcode, uint32_t apsr) {
  const bool negative = apsr >> 31, zero = apsr >> 30 & 1;
  const bool carry = apsr >> 29 & 1, overflow = apsr >> 28 & 1;
  const bool inverted = opcode >> 8 & 1;
  switch (opcode >> 9 & 7) {
    case 0:
      return zero != inverted;
    case 1:
      return carry != inverted;
    case 2:
      return negative != inverted;
    case 3:
      return overflow != inverted;
    case 4:
      return (carry && !zero) != inverted;
    case 5:
      return (negative == overflow) != inverted;
    default:
      return (negative == overflow && !zero) != inverted;
  }
}

}  // namespace curvet::m0
