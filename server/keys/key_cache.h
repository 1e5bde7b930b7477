#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "algorithms/algorithm.h"
#include "store/cache.h"
#include "store/keys.h"
#include "store/store.h"

namespace curvet {

// One version of a signing key. What costs time to prepare is made at its first use.
class SigningKeyVersion {
 public:
  SigningKeyVersion(const SignatureScheme& scheme, store::KeyVersion stored)
      : scheme_(scheme), stored_(std::move(stored)) {}

  uint32_t number() const { return stored_.version; }
  bool enabled() const { return stored_.enabled; }

  absl::StatusOr<const Signer*> signer() const;

 private:
  friend class KeyCache;

  const SignatureScheme& scheme_;
  const store::KeyVersion stored_;

  mutable std::once_flag signer_once_;
  mutable absl::StatusOr<std::unique_ptr<const Signer>> signer_;
  mutable std::once_flag verifier_once_;
  mutable std::unique_ptr<const Verifier> verifier_;
  mutable std::atomic<uint32_t> uses_without_table_ = 0;
};

struct SigningKey {
  store::Key stored;
  const SignatureScheme* scheme = nullptr;
  std::vector<std::unique_ptr<const SigningKeyVersion>> versions;  // version n is at n - 1
};

// The signing keys in use, unsealed. A change to a key drops it from here.
class KeyCache {
 public:
  KeyCache(store::Store& store, size_t capacity);

  // Fails unless the key exists, is enabled, and is for signatures. A miss reads the database once.
  absl::StatusOr<std::shared_ptr<const SigningKey>> Find(std::string_view name);

  // Uses a table for the public key once it has been used often enough to repay one.
  std::vector<Verdict> Verify(const SigningKey& key, const SigningKeyVersion& version,
                              std::span<const SignedInput> items);

 private:
  store::Store& store_;
  store::Cache<SigningKey> keys_;
  store::Cache<Verifier> tables_;  // by key ID and version, and so never stale
};

// Fails with FAILED_PRECONDITION (WRONG_KEY_PURPOSE) unless the algorithm makes signatures.
absl::StatusOr<const SignatureScheme*> FindSignatureScheme(std::string_view algorithm);

}  // namespace curvet
