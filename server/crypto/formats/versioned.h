// The text "vault:vN:BASE64", in which Vault's clients keep what version N of a key has made.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/escaping.h"

namespace curvet::formats {

inline constexpr std::string_view kVersionedPrefix = "vault:v";

struct Versioned {
  uint32_t version = 0;  // from 1
  std::string bytes;
};

enum class Digits { kStandard, kUrlSafe };

// Not in constant time: it is for ciphertexts and signatures.
inline std::string WriteVersioned(uint32_t version, const std::string& bytes,
                                  Digits digits = Digits::kStandard) {
  return std::string(kVersionedPrefix) + std::to_string(version) + ":" +
         (digits == Digits::kStandard ? absl::Base64Escape(bytes)
                                      : absl::WebSafeBase64Escape(bytes));
}

inline std::optional<Versioned> ReadVersioned(std::string_view text,
                                              Digits digits = Digits::kStandard) {
  if (!text.starts_with(kVersionedPrefix)) return std::nullopt;
  Versioned value;
  const auto [colon, error] =
      std::from_chars(text.begin() + kVersionedPrefix.size(), text.end(), value.version);
  if (value.version == 0 || colon == text.end() || *colon != ':') return std::nullopt;
  const absl::string_view rest(colon + 1, text.end() - colon - 1);
  const bool decoded = digits == Digits::kStandard
                           ? absl::Base64Unescape(rest, &value.bytes)
                           : absl::WebSafeBase64Unescape(rest, &value.bytes);
  if (!decoded) return std::nullopt;
  return value;
}

}  // namespace curvet::formats
