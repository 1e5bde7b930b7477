// The data types of RFC 4251, section 5. Shared by the server and the CLI.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace curvet::ssh {

// Past the end it gives empty values, and is no longer ok.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool done() const { return ok_ && rest_.empty(); }

  std::string_view Bytes(size_t size) {
    ok_ &= size <= rest_.size();
    const std::string_view bytes = rest_.substr(0, ok_ ? size : 0);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }
  uint32_t Number() {
    uint32_t number = 0;
    for (const uint8_t byte : Bytes(4)) number = number << 8 | byte;
    return number;
  }
  std::string_view String() { return Bytes(Number()); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

inline std::string Number(uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16),
          static_cast<char>(number >> 8), static_cast<char>(number)};
}

inline std::string String(std::string_view bytes) { return Number(bytes.size()).append(bytes); }

// An mpint, from a public integer that is unsigned and big-endian.
inline std::string Integer(std::string_view bytes) {
  bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
  const bool needs_sign = !bytes.empty() && (bytes[0] & 0x80) != 0;
  return String(std::string(needs_sign ? 1 : 0, '\0').append(bytes));
}

}  // namespace curvet::ssh
