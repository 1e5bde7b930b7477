#pragma once

#include <cstddef>

namespace curvet {

// What a key is to other tools, which decides the files that can hold it.
enum class KeyType {
  kOpaque,  // bytes that no standard gives a structure
  kRsa,
  kP256,
  kP384,
  kSecp256k1,
  kBip340,  // on secp256k1, with only x as the public key
  kEd25519,
  kX25519,
};

constexpr bool IsEcdsa(KeyType type) {
  return type == KeyType::kP256 || type == KeyType::kP384 || type == KeyType::kSecp256k1;
}

// Of an elliptic-curve key, and of a coordinate too.
constexpr size_t ScalarSize(KeyType type) { return type == KeyType::kP384 ? 48 : 32; }

}  // namespace curvet
