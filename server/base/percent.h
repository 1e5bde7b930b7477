#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace curvet {

// Undoes the escapes of a URL. A % that starts none stands for itself.
inline std::string PercentDecoded(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); at++) {
    const char* digits = text.data() + at + 1;
    uint8_t byte = 0;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return plain;
}

}  // namespace curvet
