// What the key service knows of an algorithm. A family is one file here, and one line in
// registry.cc. Every object is immutable, and any thread may use it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/byte_strings.h"

namespace curvet {

struct KeyPair {
  Secret private_key;      // as it is stored, so its form may never change
  std::string public_key;  // as the API gives it
};

struct SignatureInput {
  std::string_view bytes;
  bool is_digest = false;  // then `bytes` has the scheme's digest_size()
};

class Signer {
 public:
  virtual ~Signer() = default;

  virtual absl::StatusOr<std::string> Sign(SignatureInput input) const = 0;

  // One result for each input. Override it where signatures can share work.
  virtual std::vector<absl::StatusOr<std::string>> SignBatch(
      std::span<const SignatureInput> inputs) const {
    std::vector<absl::StatusOr<std::string>> signatures;
    signatures.reserve(inputs.size());
    for (const SignatureInput& input : inputs) signatures.push_back(Sign(input));
    return signatures;
  }
};

enum class Verdict { kValid, kMismatch, kMalformedSignature, kInvalidPublicKey };

class Verifier {
 public:
  virtual ~Verifier() = default;

  virtual Verdict Verify(SignatureInput input, std::string_view signature) const = 0;
};

struct SignedInput {
  const Verifier* verifier;
  SignatureInput input;
  std::string_view signature;
};

class SignatureScheme {
 public:
  // 0 if the scheme needs the whole message.
  virtual size_t digest_size() const = 0;

  // `private_key` is from a KeyPair of this algorithm.
  virtual absl::StatusOr<std::unique_ptr<const Signer>> NewSigner(
      std::string_view private_key) const = 0;

  // Takes any bytes; if they are not a key, every verdict says so.
  virtual std::unique_ptr<const Verifier> NewVerifier(std::string_view public_key) const = 0;

  // A verifier that spends time and memory on tables, for a key that is used often. Null if the
  // scheme has none.
  virtual std::unique_ptr<const Verifier> NewTableVerifier(std::string_view /*public_key*/) const {
    return nullptr;
  }

  // What each item's verifier, which this scheme made, would say. Override it where verifications
  // can share work.
  virtual std::vector<Verdict> VerifyBatch(std::span<const SignedInput> items) const {
    std::vector<Verdict> verdicts;
    verdicts.reserve(items.size());
    for (const SignedInput& item : items) {
      verdicts.push_back(item.verifier->Verify(item.input, item.signature));
    }
    return verdicts;
  }

 protected:
  ~SignatureScheme() = default;
};

class Algorithm {
 public:
  virtual std::string_view name() const = 0;

  virtual absl::StatusOr<KeyPair> Generate() const = 0;
  // Fails with InvalidPrivateKey.
  virtual absl::StatusOr<KeyPair> ImportRaw(std::string_view private_key) const = 0;

  // An algorithm has one purpose. The accessor of each other purpose gives null.
  virtual const SignatureScheme* signature_scheme() const { return nullptr; }

 protected:
  ~Algorithm() = default;
};

// FAILED_PRECONDITION (WRONG_KEY_PURPOSE), with the message "<algorithm> is not for <purpose>".
absl::Status WrongPurpose(const Algorithm& algorithm, std::string_view purpose);

// INVALID_ARGUMENT (INVALID_PRIVATE_KEY), with the message "private_key <problem>".
absl::Status InvalidPrivateKey(std::string_view problem);

// Fails with INVALID_ARGUMENT (UNKNOWN_ALGORITHM), and lists the known ones.
absl::StatusOr<const Algorithm*> FindAlgorithm(std::string_view name);

}  // namespace curvet
