#include "support/bytes.h"

#include <charconv>
#include <stdexcept>

namespace curvet::test {

Bytes FromHex(std::string_view hex) {
  if (hex.starts_with("0x")) hex.remove_prefix(2);
  if (hex.size() % 2 != 0) throw std::invalid_argument("odd number of hex digits");
  Bytes bytes(hex.size() / 2);
  for (size_t i = 0; i < bytes.size(); i++) {
    const char* pair = &hex[2 * i];
    if (std::from_chars(pair, pair + 2, bytes[i], 16).ptr != pair + 2) {
      throw std::invalid_argument("not hex: " + std::string(hex));
    }
  }
  return bytes;
}

Bytes FromText(std::string_view text) { return {text.begin(), text.end()}; }

std::string ToHex(std::span<const uint8_t> bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (uint8_t byte : bytes) hex += {kDigits[byte >> 4], kDigits[byte & 15]};
  return hex;
}

Bytes Random::Take(size_t count) {
  Bytes bytes(count);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(engine_());
  return bytes;
}

}  // namespace curvet::test
