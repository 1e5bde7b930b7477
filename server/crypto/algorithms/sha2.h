#pragma once

#include <string>

#include "crypto/algorithms/algorithm.h"
#include "curvet/sha2.h"

namespace curvet {

constexpr bool IsSha2Size(size_t size) {
  return size == CURVET_SHA256_SIZE || size == CURVET_SHA384_SIZE || size == CURVET_SHA512_SIZE;
}

// Takes "sha256", "sha384" or "sha512". It gives 0 for no name, and for another no hash's size.
constexpr size_t Sha2SizeNamed(std::string_view name) {
  if (name == "sha256") return CURVET_SHA256_SIZE;
  if (name == "sha384") return CURVET_SHA384_SIZE;
  if (name == "sha512") return CURVET_SHA512_SIZE;
  return name.empty() ? 0 : SIZE_MAX;
}

// The input's digest under the SHA-2 function whose digests have `size` bytes: 32, 48 or 64.
inline std::string Sha2Of(SignatureInput input, size_t size) {
  if (input.is_digest) return std::string(input.bytes);
  std::string digest(size, '\0');
  const auto hash = size == CURVET_SHA256_SIZE   ? curvet_sha256
                    : size == CURVET_SHA384_SIZE ? curvet_sha384
                                                 : curvet_sha512;
  hash(Out(digest), In(input.bytes), input.bytes.size());
  return digest;
}

}  // namespace curvet
