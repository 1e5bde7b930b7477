// The key files of OpenSSH (its PROTOCOL.key), and public keys on one line or as in RFC 4716.
#pragma once

#include <optional>
#include <string_view>

#include "crypto/formats/key_file.h"

namespace curvet::formats {

constexpr std::string_view kOpenSshMagic = "openssh-key-v1";

// `bytes` is what the PEM block holds.
absl::StatusOr<Key> ReadOpenSshPrivateKey(std::string_view bytes, const Passphrase& passphrase);

absl::StatusOr<std::optional<Key>> FindOpenSshPublicKey(std::string_view text);

// One line. Empty for a type that SSH lacks. A point must be uncompressed.
std::string WriteOpenSshPublicKey(const Key& key, std::string_view comment);

}  // namespace curvet::formats
