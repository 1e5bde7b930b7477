// Finds the one key in a file of any format. This folder knows formats and no algorithm.
//
// A fault of the file is INVALID_ARGUMENT without a reason, and its message lacks a subject, as in
// "holds two private keys": the caller knows the field. Faults of a passphrase have their reasons.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/byte_strings.h"
#include "formats/key_type.h"

namespace curvet {
struct Limits;
}

namespace curvet::formats {

// What a file says; nothing is checked against anything else. Either part may be empty.
//
//   type                 private_key     public_key
//   kRsa                 PKCS #1 DER     SubjectPublicKeyInfo DER
//   kP256, kSecp256k1    32 bytes        a SEC1 point
//   the others           the raw key     the raw key
struct Key {
  KeyType type = KeyType::kOpaque;
  Secret private_key{};
  std::string public_key{};
  bool was_encrypted = false;
  bool pss_only = false;       // an RSA key with the identifier of RSASSA-PSS
  size_t pss_digest_size = 0;  // of the one hash that such a key may be bound to
  bool from_keystore = false;
  std::string keystore_algorithm{};  // empty in a keystore for BLS
};

enum class Part { kPrivate, kPublic };

struct Passphrase {
  std::string_view text;
  const Limits& limits;
};

// Bytes in no known format come back as a kOpaque key.
absl::StatusOr<Key> ReadPrivateKey(std::string_view file, const Passphrase& passphrase);
absl::StatusOr<Key> ReadPublicKey(std::string_view file);

inline absl::Status Fault(std::string_view problem) {
  return absl::InvalidArgumentError(std::string(problem));
}

// The file holds the other part than the `wanted` one.
absl::Status WrongPart(Part wanted);
absl::Status SeveralKeys(Part wanted);
absl::Status UnservedType();

}  // namespace curvet::formats
