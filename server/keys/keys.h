#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "base/limits.h"
#include "crypto/algorithms/algorithm.h"
#include "keys/log/signing_log.h"
#include "keys/rows.h"
#include "keys/settings.h"
#include "rpc/caller.h"
#include "store/cache.h"
#include "store/store.h"

namespace curvet {

// One version of a key. What costs time to prepare is made at its first use.
class CachedVersion {
 public:
  CachedVersion(const Algorithm& algorithm, rows::KeyVersion stored)
      : algorithm_(algorithm), stored_(std::move(stored)) {}

  uint32_t number() const { return stored_.version; }
  bool enabled() const { return stored_.enabled; }
  std::string_view public_key() const { return stored_.public_key; }

  // Only for an algorithm that has a signature scheme.
  absl::StatusOr<const Signer*> signer() const;
  // Only for a key that Keys::UseForMac has given.
  absl::StatusOr<std::string> Mac(size_t hash_size, std::string_view message) const;

  // The encryptions that this server has reserved, and not yet made.
  std::atomic<uint64_t>& encryptions_left() const { return encryptions_left_; }

 private:
  friend class Keys;
  template <class Purpose>
  friend class KeyHandle;

  const Algorithm& algorithm_;
  const rows::KeyVersion stored_;

  mutable std::once_flag signer_once_;
  mutable absl::StatusOr<std::unique_ptr<const Signer>> signer_;
  mutable std::once_flag verifier_once_;
  mutable std::shared_ptr<const Verifier> verifier_;
  mutable std::atomic<uint32_t> uses_without_table_ = 0;
  mutable std::atomic<uint64_t> encryptions_left_ = 0;
};

struct CachedKey {
  rows::Key stored;
  const Algorithm* algorithm = nullptr;
  std::vector<std::unique_ptr<const CachedVersion>> versions;  // in the order of their numbers

  // The place of the first version with at least this number.
  size_t Place(uint32_t number) const;
};

struct FoundKey {
  std::shared_ptr<const CachedKey> key;
  const CachedVersion* version = nullptr;  // one of the key's

  // Fails if the version is only published, and so may check but not make.
  absl::Status CheckActive() const;
  // The enabled version to try after this one, or null: the current one is first, then the others
  // from the newest.
  const CachedVersion* NextVersion() const;
};

// Call it before each version of a key is tried, with the number that have been.
absl::Status BeforeTryingVersion(uint32_t tried, uint32_t max_versions);

// A key, as a request's fields `key` and `key_version` name it. Version 0 is the current one.
struct KeyRef {
  std::string_view name;
  uint32_t version = 0;
};

// A version of a key that may be used for `Purpose`, which says what a key must be able to do:
//
//   struct Agreeing {
//     using Scheme = AgreementScheme;
//     static constexpr std::string_view kName = "key agreement";  // as in WrongPurpose
//     static const Scheme* Of(const Algorithm& algorithm);        // null if it cannot
//   };
template <class Purpose>
class KeyHandle : public FoundKey {
 public:
  using Scheme = typename Purpose::Scheme;

  const Algorithm& algorithm() const { return *key->algorithm; }
  const Scheme& scheme() const { return *Purpose::Of(algorithm()); }

  // Calls a method of the scheme whose first argument is the private key, which goes nowhere else.
  template <class Method, class... Arguments>
  auto Apply(Method method, const Arguments&... arguments) const {
    return (scheme().*method)(version->stored_.private_key, arguments...);
  }

 private:
  friend class Keys;
  explicit KeyHandle(FoundKey found) : FoundKey(std::move(found)) {}
};

// The one way to use a stored key. It keeps those in use unsealed; a change to one drops it.
class Keys {
 public:
  Keys(store::Store& store, SigningLog& log, const Limits& limits, const KeySettings& settings);

  // Fails unless the key and the version exist, are enabled and serve the purpose. Access is
  // checked first, so that nobody can learn which other keys exist. A miss reads the database once.
  template <class Purpose>
  absl::StatusOr<KeyHandle<Purpose>> Use(const Caller& caller, KeyRef ref) {
    ASSIGN_OR_RETURN(FoundKey found, Find(caller, ref));
    const Algorithm& algorithm = *found.key->algorithm;
    if (Purpose::Of(algorithm) == nullptr) return WrongPurpose(algorithm, Purpose::kName);
    return KeyHandle<Purpose>(std::move(found));
  }

  // The same for a key of HMAC, or one with a second key for it.
  absl::StatusOr<FoundKey> UseForMac(const Caller& caller, KeyRef ref);

  struct Usage {
    const FoundKey& key;
    std::string_view value;  // only its hash is logged
    // Only for a signature. A digest of anything secret would let its guesses be tested.
    std::optional<SignedMessage> message{};
  };

  // Writes to the signing log. If that fails, the results must not be released.
  absl::Status Log(const Caller& caller, std::span<const Usage> usages,
                   const char* hash_name = "signature_sha256");
  absl::Status Log(const Caller& caller, const Usage& usage,
                   const char* hash_name = "signature_sha256") {
    return Log(caller, {&usage, 1}, hash_name);
  }

  // For one verification with a signing key. It has a table once the key has been used often enough
  // to repay one.
  std::shared_ptr<const Verifier> VerifierFor(const FoundKey& found);

 private:
  absl::StatusOr<FoundKey> Find(const Caller& caller, KeyRef ref);

  store::Store& store_;
  SigningLog& log_;
  const uint32_t max_name_bytes_;
  store::Cache<CachedKey> keys_;
  store::Cache<Verifier> tables_;  // by key ID and version, and so never stale
};

}  // namespace curvet
