// What the key service knows of an algorithm. A family is one file here, and one line in
// registry.cc. Every object is immutable, and any thread may use it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/byte_strings.h"
#include "crypto/formats/key_type.h"

namespace curvet {

struct KeyPair {
  Secret private_key;      // as it is stored, so its form may never change
  std::string public_key;  // as the API gives it; empty for a symmetric key
};

// kJws is the form that RFC 7515 takes: kCompact for ECDSA, and kDefault for the others.
enum class SignatureFormat { kDefault, kDer, kCompact, kRecoverable, kJws, kUnknown };

enum class RsaPadding { kDefault, kPss, kPkcs1, kUnknown };

// As a salt's size, the longest that the key allows when signing, and any when verifying.
inline constexpr size_t kAnySalt = SIZE_MAX;

// An option is set only if the scheme has it.
struct SignatureInput {
  std::string_view bytes;
  bool is_digest = false;  // then `bytes` has the size of the hash
  SignatureFormat format = SignatureFormat::kDefault;
  size_t hash_size = 0;  // that of a SHA-2 function; 0 for the scheme's own
  RsaPadding padding = RsaPadding::kDefault;
  std::optional<size_t> pss_salt_size{};  // by default the digest's size
  // Uses the key as Taproot tweaks it (BIP-341). It is empty for an output without scripts.
  std::optional<std::string_view> merkle_root{};
  bool allow_high_s = false;  // only for verifying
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

enum class Verdict { kValid, kMismatch, kMalformedSignature, kInvalidPublicKey, kHighS };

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
  // Of its own hash; 0 if the scheme needs the whole message.
  virtual size_t digest_size() const = 0;
  size_t DigestSizeFor(const SignatureInput& input) const {
    return input.hash_size != 0 ? input.hash_size : digest_size();
  }

  // Whether a signature costs less than handing its call to another thread and back.
  virtual bool signs_instantly() const { return false; }

  virtual bool HasHash(size_t /*size*/) const { return false; }
  virtual bool HasPadding(RsaPadding /*padding*/) const { return false; }
  bool ChoosesPadding() const {
    return HasPadding(RsaPadding::kPss) && HasPadding(RsaPadding::kPkcs1);
  }

  // The `alg` of a JWS header, or empty if none is registered.
  virtual std::string_view jws_name() const { return {}; }

  virtual bool HasFormat(SignatureFormat format) const {
    return format == SignatureFormat::kDefault ||
           (format == SignatureFormat::kJws && !jws_name().empty());
  }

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

class AgreementScheme {
 public:
  // Fails with INVALID_ARGUMENT (INVALID_PUBLIC_KEY).
  virtual absl::StatusOr<Secret> Agree(std::string_view private_key,
                                       std::string_view peer_public_key) const = 0;

 protected:
  ~AgreementScheme() = default;
};

// A sealed message is a random 96-bit nonce, the ciphertext and a 128-bit tag.
class EncryptionScheme {
 public:
  virtual absl::StatusOr<std::string> Seal(std::string_view key, std::string_view plaintext,
                                           std::string_view associated_data) const = 0;
  virtual std::optional<Secret> Open(std::string_view key, std::string_view sealed,
                                     std::string_view associated_data) const = 0;

 protected:
  ~EncryptionScheme() = default;
};

class BlsScheme;
class OprfScheme;

class Algorithm {
 public:
  virtual std::string_view name() const = 0;
  virtual KeyType key_type() const { return KeyType::kOpaque; }

  virtual absl::StatusOr<KeyPair> Generate() const = 0;
  // Fails with InvalidPrivateKey.
  virtual absl::StatusOr<KeyPair> ImportRaw(std::string_view private_key) const = 0;

  // An algorithm has one purpose. The accessor of each other purpose gives null.
  virtual const SignatureScheme* signature_scheme() const { return nullptr; }
  virtual const AgreementScheme* agreement_scheme() const { return nullptr; }
  virtual const OprfScheme* oprf_scheme() const { return nullptr; }
  virtual const EncryptionScheme* encryption_scheme() const { return nullptr; }
  virtual bool is_mac() const { return false; }

  // Null unless its signatures are BLS.
  virtual const BlsScheme* bls_scheme() const { return nullptr; }

 protected:
  ~Algorithm() = default;
};

// FAILED_PRECONDITION (WRONG_KEY_PURPOSE), with the message "<algorithm> is not for <purpose>".
absl::Status WrongPurpose(const Algorithm& algorithm, std::string_view purpose);

// INVALID_ARGUMENT (INVALID_PRIVATE_KEY), with the message "private_key <problem>".
absl::Status InvalidPrivateKey(std::string_view problem);

// For a call of the core that fails only if the server has a bug. A failure is INTERNAL.
absl::Status ExpectOk(curvet_status status);

// Fails with INVALID_ARGUMENT (UNKNOWN_ALGORITHM), and lists the known ones.
absl::StatusOr<const Algorithm*> FindAlgorithm(std::string_view name);
std::vector<const Algorithm*> AllAlgorithms();

}  // namespace curvet
