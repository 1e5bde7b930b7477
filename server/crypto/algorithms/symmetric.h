#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace curvet {

inline constexpr size_t kSymmetricKeySize = 32;

// With the SHA-2 function whose digests have `hash_size` bytes: 32, 48 or 64.
absl::StatusOr<std::string> Hmac(std::string_view key, size_t hash_size, std::string_view message);

}  // namespace curvet
