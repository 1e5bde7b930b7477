// The types of Vault's Transit keys that curvet has. Shared by the server and the CLI.
#pragma once

#include <string_view>

namespace curvet {

struct VaultType {
  std::string_view type, algorithm;
  std::string_view name;         // in the description of a version; empty for a symmetric key
  std::string_view export_type;  // of its own secret
};

inline constexpr VaultType kVaultTypes[] = {
    {"aes256-gcm96", "aes256-gcm", "", "encryption-key"},
    {"hmac", "hmac-sha256", "", "hmac-key"},
    {"ed25519", "ed25519", "ed25519", "signing-key"},
    {"ecdsa-p256", "ecdsa-p256-sha256", "P-256", "signing-key"},
    {"ecdsa-p384", "ecdsa-p384-sha384", "P-384", "signing-key"},
    {"rsa-2048", "rsa-2048", "rsa-2048", "signing-key"},
    {"rsa-3072", "rsa-3072", "rsa-3072", "signing-key"},
    {"rsa-4096", "rsa-4096", "rsa-4096", "signing-key"},
};

// Both give null if there is none.
inline const VaultType* VaultTypeNamed(std::string_view type) {
  for (const VaultType& each : kVaultTypes) {
    if (each.type == type) return &each;
  }
  return nullptr;
}

inline const VaultType* VaultTypeOf(std::string_view algorithm) {
  for (const VaultType& each : kVaultTypes) {
    // An RSA key with a fixed padding and hash has its size in its name too.
    const bool same_rsa = each.type.starts_with("rsa-") && algorithm.starts_with("rsa-") &&
                          algorithm.find(each.type.substr(3)) != std::string_view::npos;
    if (each.algorithm == algorithm || same_rsa) return &each;
  }
  return nullptr;
}

}  // namespace curvet
