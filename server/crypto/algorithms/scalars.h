// What the algorithms share whose private key is an integer below a prime close to a power of two.
#pragma once

#include "crypto/algorithms/algorithm.h"

namespace curvet {

inline absl::Status InvalidScalar(KeyType type) {
  return InvalidPrivateKey(
      "must be " + std::to_string(ScalarSize(type)) +
      " bytes: a big-endian integer that is not zero, and is below the curve's order");
}

inline absl::StatusOr<KeyPair> GenerateScalar(const Algorithm& algorithm) {
  // Each try is out of range with a chance of at most 2^-32.
  for (int tries = 0; tries < 4; tries++) {
    absl::StatusOr<KeyPair> pair =
        algorithm.ImportRaw(RandomSecret(ScalarSize(algorithm.key_type())));
    if (pair.ok()) return pair;
  }
  return absl::InternalError("cannot make a private key");
}

}  // namespace curvet
