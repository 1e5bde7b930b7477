// Ed25519 (RFC 8032). The stored private key is the seed.
#include <sodium.h>

#include <optional>

#include "crypto/algorithms/families.h"
#include "crypto/ed25519_key.h"
#include "curvet/ed25519_verify.h"

namespace curvet {
namespace {

class Ed25519Signer final : public Signer {
 public:
  explicit Ed25519Signer(std::string_view seed) : key_(seed) {}

  absl::StatusOr<std::string> Sign(SignatureInput input) const override {
    return key_.Sign(input.bytes);
  }

  std::vector<absl::StatusOr<std::string>> SignBatch(
      std::span<const SignatureInput> inputs) const override {
    std::vector<std::string_view> messages;
    messages.reserve(inputs.size());
    for (const SignatureInput& input : inputs) messages.push_back(input.bytes);
    return SplitSignatures(key_.SignEach(messages), CURVET_ED25519_SIGNATURE_SIZE);
  }

 private:
  const Ed25519Key key_;
};

class Ed25519Verifier final : public Verifier {
 public:
  explicit Ed25519Verifier(std::string_view public_key) : key_(public_key) {}

  // Only a key of prime order gets a table, so a failure with one needs no diagnosis.
  bool Pin() {
    if (!HasPrimeOrder()) return false;
    table_ = std::make_unique<curvet_ed25519_pinned_key>();
    return curvet_ed25519_pin_vartime(table_.get(), In(key_)) == CURVET_OK;
  }

  // The core's arguments, if there is a table and the signature has the right size.
  std::optional<curvet_ed25519_signed_message> ForTable(SignatureInput input,
                                                        std::string_view signature) const {
    if (!table_ || signature.size() != CURVET_ED25519_SIGNATURE_SIZE) return std::nullopt;
    return {{In(signature), table_.get(), In(input.bytes), input.bytes.size()}};
  }

  Verdict Verify(SignatureInput input, std::string_view signature) const override {
    if (key_.size() != CURVET_ED25519_PUBLIC_KEY_SIZE) return Verdict::kInvalidPublicKey;
    if (signature.size() != CURVET_ED25519_SIGNATURE_SIZE) return Verdict::kMalformedSignature;
    const std::string_view message = input.bytes;
    const curvet_status status =
        table_
            ? curvet_ed25519_verify_pinned_vartime(In(signature), table_.get(), In(message),
                                                   message.size())
            : curvet_ed25519_verify_vartime(In(signature), In(key_), In(message), message.size());
    if (status == CURVET_OK) return Verdict::kValid;
    return table_ || HasPrimeOrder() ? Verdict::kMismatch : Verdict::kInvalidPublicKey;
  }

 private:
  // As every key has that was made from a seed.
  bool HasPrimeOrder() const {
    return key_.size() == CURVET_ED25519_PUBLIC_KEY_SIZE &&
           crypto_core_ed25519_is_valid_point(In(key_)) != 0;
  }

  const std::string key_;
  std::unique_ptr<curvet_ed25519_pinned_key> table_;
};

class Ed25519 final : public Algorithm, SignatureScheme {
 public:
  std::string_view name() const override { return "ed25519"; }
  const SignatureScheme* signature_scheme() const override { return this; }
  KeyType key_type() const override { return KeyType::kEd25519; }
  size_t digest_size() const override { return 0; }
  bool signs_instantly() const override { return true; }
  std::string_view jws_name() const override { return "EdDSA"; }

  absl::StatusOr<KeyPair> Generate() const override {
    return ImportRaw(RandomSecret(crypto_sign_SEEDBYTES));
  }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view raw) const override {
    if (raw.size() != crypto_sign_SEEDBYTES && raw.size() != crypto_sign_SECRETKEYBYTES) {
      return InvalidPrivateKey("must be the 32-byte seed, or the seed and then the public key");
    }
    const std::string_view seed = raw.substr(0, crypto_sign_SEEDBYTES);
    std::string public_key = Ed25519Key(seed).PublicKey();
    if (!curvet_equal(raw.data() + seed.size(), public_key.data(), raw.size() - seed.size())) {
      return InvalidPrivateKey(
          "has 64 bytes, but the last 32 are not the public key of the first 32; if it is hex, "
          "decode it");
    }
    return KeyPair{Secret(seed), std::move(public_key)};
  }

  absl::StatusOr<std::unique_ptr<const Signer>> NewSigner(std::string_view seed) const override {
    return std::make_unique<Ed25519Signer>(seed);
  }

  std::unique_ptr<const Verifier> NewVerifier(std::string_view public_key) const override {
    return std::make_unique<Ed25519Verifier>(public_key);
  }

  std::unique_ptr<const Verifier> NewTableVerifier(std::string_view public_key) const override {
    auto verifier = std::make_unique<Ed25519Verifier>(public_key);
    return verifier->Pin() ? std::move(verifier) : nullptr;
  }

  std::vector<Verdict> VerifyBatch(std::span<const SignedInput> items) const override {
    std::vector<Verdict> verdicts(items.size(), Verdict::kMismatch);
    std::vector<curvet_ed25519_signed_message> shared;
    std::vector<size_t> positions;
    for (size_t i = 0; i < items.size(); i++) {
      const auto& verifier = static_cast<const Ed25519Verifier&>(*items[i].verifier);
      if (const auto arguments = verifier.ForTable(items[i].input, items[i].signature)) {
        shared.push_back(*arguments);
        positions.push_back(i);
      } else {
        verdicts[i] = verifier.Verify(items[i].input, items[i].signature);
      }
    }
    std::vector<curvet_status> results(shared.size());
    curvet_ed25519_verify_pinned_batch_vartime(results.data(), shared.data(), shared.size());
    for (size_t i = 0; i < results.size(); i++) {
      if (results[i] == CURVET_OK) verdicts[positions[i]] = Verdict::kValid;
    }
    return verdicts;
  }
};

}  // namespace

Family Ed25519Family() {
  static constexpr Ed25519 kEd25519;
  return {.algorithms = {&kEd25519}};
}

}  // namespace curvet
