// PKCS #8, PKCS #12, PKCS #1, SEC1, SubjectPublicKeyInfo and certificates.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "crypto/formats/key_file.h"

namespace curvet::formats {

// Whether `bytes` is one SEQUENCE of exactly its stated length, or of none as BER allows, and no
// text could be.
bool IsDerSequence(std::string_view bytes);

// Each gives nothing if `der` is in none of its formats.
absl::StatusOr<std::optional<Key>> ReadPrivateDer(std::string_view der,
                                                  const Passphrase& passphrase);
absl::StatusOr<std::optional<Key>> ReadPublicDer(std::string_view der);

// With a named curve and an uncompressed point. Empty if the key is malformed.
std::string WriteSubjectPublicKeyInfo(const Key& key);

// The same for an uncompressed point of an ECDSA curve, and back, without checking the point.
// PointIn gives an empty string for any other bytes.
std::string WrapPoint(KeyType type, std::string_view point);
std::string_view PointIn(KeyType type, std::string_view der);

// The DER of an EncryptedPrivateKeyInfo: PBKDF2-HMAC-SHA256 and AES-256-CBC.
absl::StatusOr<Secret> WriteEncryptedPkcs8(const Key& key, std::string_view passphrase);

}  // namespace curvet::formats
