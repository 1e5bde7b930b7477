// Finds the one key in a file of any format. This folder knows formats and no algorithm.
//
// A fault of the file is INVALID_ARGUMENT without a reason, and its message lacks a subject, as in
// "holds two private keys": the caller knows the field. Faults of a passphrase have their reasons.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/byte_strings.h"
#include "crypto/formats/key_type.h"

namespace curvet {
struct KeyFileLimits;
}

namespace curvet::formats {

// The only parameters that an RSA-PSS key may sign with (RFC 4055, section 3.1).
struct PssParameters {
  std::string hash, mgf1_hash;  // such as "SHA256"
  size_t salt_size = 0;
};

// What a JWK says that it is for (RFC 7517, sections 4.2 to 4.4). Each is empty if it is absent.
struct JwkPurpose {
  std::string use, alg;
  std::vector<std::string> key_ops;
};

// What a file says; nothing is checked against anything else. Either part may be empty.
//
//   type                 private_key     public_key
//   kRsa                 PKCS #1 DER     SubjectPublicKeyInfo DER
//   those of ECDSA       the integer     a SEC1 point
//   the others           the raw key     the raw key
struct Key {
  KeyType type = KeyType::kOpaque;
  Secret private_key{};
  std::string public_key{};
  bool was_encrypted = false;
  bool pss_only = false;  // an RSA key with the identifier of RSASSA-PSS
  std::optional<PssParameters> pss_parameters{};
  JwkPurpose purpose{};
  bool from_keystore = false;
  std::string keystore_algorithm{};  // empty in a keystore for BLS

  bool is_raw() const { return type == KeyType::kOpaque && !from_keystore; }
};

enum class Part { kPrivate, kPublic };

struct Passphrase {
  std::string_view text;
  const KeyFileLimits& limits;
};

// Bytes that are in no known format, are few enough and are not text come back as a raw key.
absl::StatusOr<Key> ReadPrivateKey(std::string_view file, const Passphrase& passphrase);
// The same for a secret of any length, which may itself be text. So text is decoded exactly once.
absl::StatusOr<Key> ReadSecretKey(std::string_view file, const Passphrase& passphrase);
absl::StatusOr<Key> ReadPublicKey(std::string_view file);

inline absl::Status Fault(std::string_view problem) {
  return absl::InvalidArgumentError(std::string(problem));
}

// The start of a file's own words, fit to stand in a message.
std::string Quoted(std::string_view text);

// The file holds the other part than the `wanted` one.
absl::Status WrongPart(Part wanted);
absl::Status SeveralKeys(Part wanted);
absl::Status UnservedType();

}  // namespace curvet::formats
