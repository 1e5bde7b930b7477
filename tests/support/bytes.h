#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace curvet::test {

using Bytes = std::vector<uint8_t>;

// Takes an optional "0x". Throws on anything but pairs of hex digits.
Bytes FromHex(std::string_view hex);
Bytes FromText(std::string_view text);
std::string ToHex(std::span<const uint8_t> bytes);

// The same sequence for the same seed on every machine, so that a failure can be repeated.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t Next() { return engine_(); }
  uint64_t Below(uint64_t bound) { return engine_() % bound; }
  Bytes Take(size_t count);

 private:
  std::mt19937_64 engine_;
};

}  // namespace curvet::test
