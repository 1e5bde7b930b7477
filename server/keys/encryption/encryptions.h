#pragma once

#include <string>
#include <string_view>

#include "keys/key_manager.h"
#include "keys/keys.h"

namespace curvet {

struct Encrypting {
  using Scheme = EncryptionScheme;
  static constexpr std::string_view kName = "encryption";
  static const Scheme* Of(const Algorithm& algorithm) { return algorithm.encryption_scheme(); }
};

struct Ciphertext {
  std::string text;  // as in formats/versioned.h
  uint32_t key_version = 0;
};

struct Plaintext {
  Secret bytes;
  uint32_t key_version = 0;
};

struct DataKey {
  Secret plaintext;
  Ciphertext ciphertext;
};

// Encrypts and decrypts with stored keys, as encryption.proto says. Nonces are random, so each
// encryption is counted against its version. A server reserves them in blocks, and between those a
// cached key needs no database.
class Encryptions {
 public:
  Encryptions(store::Store& store, Keys& keys, KeyManager& manager, const Limits& limits,
              const KeySettings& settings)
      : store_(store),
        keys_(keys),
        manager_(manager),
        limits_(limits),
        max_encryptions_(settings.key_encryptions) {}

  absl::StatusOr<Ciphertext> Encrypt(const Caller& caller, KeyRef key, std::string_view plaintext,
                                     std::string_view associated_data);
  absl::StatusOr<Plaintext> Decrypt(const Caller& caller, std::string_view key,
                                    std::string_view ciphertext, std::string_view associated_data);
  // `key` names the version of the new ciphertext.
  absl::StatusOr<Ciphertext> Rewrap(const Caller& caller, KeyRef key, std::string_view ciphertext,
                                    std::string_view associated_data);
  absl::StatusOr<DataKey> MakeDataKey(const Caller& caller, KeyRef key, uint32_t bits,
                                      std::string_view associated_data);

 private:
  using Handle = KeyHandle<Encrypting>;

  struct Opened {
    Handle key;
    Secret plaintext;
    std::string ciphertext;  // as we spell it, for the log
  };

  // It leaves the log to its caller.
  absl::StatusOr<Opened> Open(const Caller& caller, std::string_view name,
                              std::string_view ciphertext, std::string_view associated_data);
  // The key for one encryption, which has been counted.
  absl::StatusOr<Handle> Spend(const Caller& caller, KeyRef ref);
  absl::StatusOr<Ciphertext> Seal(const Caller& caller, const Handle& key,
                                  std::string_view plaintext, std::string_view associated_data);

  store::Store& store_;
  Keys& keys_;
  KeyManager& manager_;
  const Limits limits_;
  const uint32_t max_encryptions_;
};

}  // namespace curvet
