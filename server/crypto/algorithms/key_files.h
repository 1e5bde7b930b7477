// An algorithm's keys, from and to the files of docs/using/key-files.md.
#pragma once

#include <string>
#include <string_view>

#include "crypto/algorithms/algorithm.h"

namespace curvet {

struct KeyFileLimits;

// Detects the format, checks the key against the algorithm and against the file's own public key,
// and uses it once. May take seconds. Errors name the fields `private_key` and `passphrase`.
absl::StatusOr<KeyPair> ReadKeyPair(const Algorithm& algorithm, std::string_view file,
                                    std::string_view passphrase, const KeyFileLimits& limits);

// The key as the API gives it, which may yet prove to be no point of the group.
// Fails with INVALID_ARGUMENT (INVALID_PUBLIC_KEY).
absl::StatusOr<std::string> ReadPublicKey(const Algorithm& algorithm, std::string_view file,
                                          std::string_view field);

// The cause of the verdict kInvalidPublicKey on this file.
std::string WhyPublicKeyIsInvalid(const Algorithm& algorithm, std::string_view file);

enum class PublicKeyFormat { kDefault, kPem, kDer, kJwk, kSsh, kRaw };

// kDefault is PEM if the algorithm has it, and otherwise raw. `id` is a JWK's `kid`, or OpenSSH's
// comment. Errors name the field `format`.
absl::StatusOr<std::string> WritePublicKey(const Algorithm& algorithm, std::string_view public_key,
                                           PublicKeyFormat format, std::string_view id);

// As formats::ReadCertificateChain, for a key as the API gives it. Fails with INVALID_ARGUMENT
// (INVALID_CERTIFICATE).
absl::StatusOr<std::string> ReadChainFor(const Algorithm& algorithm, std::string_view public_key,
                                         std::string_view file);

// An RSA key as PKCS #1, or an ECDSA key as SEC1, with no encryption.
absl::StatusOr<Secret> WritePlainPem(const Algorithm& algorithm, const KeyPair& pair);

// PKCS #8 in PEM if the algorithm has it, and otherwise a keystore.
absl::StatusOr<std::string> WriteEncryptedKey(const Algorithm& algorithm, const KeyPair& pair,
                                              std::string_view passphrase);

}  // namespace curvet
