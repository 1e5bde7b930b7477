#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "curvet/base.h"

namespace curvet {

template <typename T>
struct WipingAllocator {
  using value_type = T;

  T* allocate(size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T* values, size_t count) {
    curvet_wipe(values, count * sizeof(T));
    std::allocator<T>().deallocate(values, count);
  }
  bool operator==(const WipingAllocator&) const = default;
};

// Bytes that are wiped when they are freed. Fewer than 16 are kept inline, and are not.
using Secret = std::basic_string<char, std::char_traits<char>, WipingAllocator<char>>;

// The server keeps bytes in strings, as protobuf does. The core and libsodium take uint8_t.
inline const uint8_t* In(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}
template <typename String>
uint8_t* Out(String& bytes) {
  return reinterpret_cast<uint8_t*>(bytes.data());
}

std::string RandomBytes(size_t size);
Secret RandomSecret(size_t size);

// Without padding, and in constant time.
std::string Base64Url(std::string_view bytes);
std::optional<std::string> FromBase64Url(std::string_view text);
// The standard alphabet with padding, in constant time. Decoding skips line ends.
std::string Base64(std::string_view bytes);
std::optional<std::string> FromBase64(std::string_view text);

// `prefix`, by which people and secret scanners know its kind, then 32 random bytes in base64url.
std::string RandomToken(std::string_view prefix);

// BLAKE2b-256. A `key` makes it a MAC, and has 32 bytes.
std::string Blake2b(std::string_view bytes, std::string_view key = {});

}  // namespace curvet
