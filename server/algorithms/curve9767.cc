// Schnorr signatures on Curve9767, over SHA3-256 as in Pornin's paper, and hashing to the curve.
// The stored private key is the seed.
#include "curvet/curve9767.h"

#include <array>
#include <cstring>

#include "algorithms/families.h"
#include "curvet/sha3.h"

namespace curvet {
namespace {

constexpr const char* kHashOid = CURVET_CURVE9767_OID_SHA3_256;
constexpr size_t kSignatureSize = CURVET_CURVE9767_SIGNATURE_SIZE;
using Digest = std::array<uint8_t, CURVET_SHA3_256_SIZE>;

Digest DigestOf(SignatureInput input) {
  Digest digest;
  if (input.is_digest) {
    std::memcpy(digest.data(), input.bytes.data(), digest.size());
  } else {
    curvet_sha3_256(digest.data(), In(input.bytes), input.bytes.size());
  }
  return digest;
}

void AppendDigest(std::string& digests, SignatureInput input) {
  const Digest digest = DigestOf(input);
  digests.append(digest.begin(), digest.end());
}

Verdict VerdictOf(curvet_status status) {
  if (status == CURVET_OK) return Verdict::kValid;
  return status == CURVET_BAD_POINT ? Verdict::kInvalidPublicKey : Verdict::kMismatch;
}

class SchnorrSigner final : public Signer {
 public:
  explicit SchnorrSigner(std::string_view seed) {
    curvet_curve9767_keygen(&key_, public_key_.data(), In(seed), seed.size());
  }
  ~SchnorrSigner() override { curvet_wipe(&key_, sizeof key_); }

  std::string public_key() const { return {public_key_.begin(), public_key_.end()}; }

  absl::StatusOr<std::string> Sign(SignatureInput input) const override {
    const Digest digest = DigestOf(input);
    std::string signature(kSignatureSize, '\0');
    curvet_curve9767_sign(Out(signature), &key_, kHashOid, digest.data(), digest.size());
    return signature;
  }

  std::vector<absl::StatusOr<std::string>> SignBatch(
      std::span<const SignatureInput> inputs) const override {
    std::string digests;
    for (const SignatureInput& input : inputs) AppendDigest(digests, input);
    std::string joined(inputs.size() * kSignatureSize, '\0');
    curvet_curve9767_sign_batch(Out(joined), &key_, kHashOid, In(digests), sizeof(Digest),
                                inputs.size());
    std::vector<absl::StatusOr<std::string>> signatures;
    for (size_t at = 0; at < joined.size(); at += kSignatureSize) {
      signatures.emplace_back(joined.substr(at, kSignatureSize));
    }
    return signatures;
  }

 private:
  curvet_curve9767_private_key key_;
  std::array<uint8_t, CURVET_CURVE9767_POINT_SIZE> public_key_;
};

class SchnorrVerifier final : public Verifier {
 public:
  explicit SchnorrVerifier(std::string_view public_key) : key_(public_key) {}

  Verdict Verify(SignatureInput input, std::string_view signature) const override {
    if (key_.size() != CURVET_CURVE9767_POINT_SIZE) return Verdict::kInvalidPublicKey;
    if (signature.size() != kSignatureSize) return Verdict::kMalformedSignature;
    const Digest digest = DigestOf(input);
    return VerdictOf(curvet_curve9767_verify_vartime(In(signature), In(key_), kHashOid,
                                                     digest.data(), digest.size()));
  }

 private:
  const std::string key_;
};

class PinnedSchnorrVerifier final : public Verifier {
 public:
  bool Pin(std::string_view public_key) {
    return public_key.size() == CURVET_CURVE9767_POINT_SIZE &&
           curvet_curve9767_pin_vartime(&key_, In(public_key)) == CURVET_OK;
  }

  Verdict Verify(SignatureInput input, std::string_view signature) const override {
    if (signature.size() != kSignatureSize) return Verdict::kMalformedSignature;
    const Digest digest = DigestOf(input);
    return VerdictOf(curvet_curve9767_verify_pinned_vartime(In(signature), &key_, kHashOid,
                                                            digest.data(), digest.size()));
  }

  std::vector<Verdict> VerifyBatch(std::span<const SignedInput> items) const override {
    std::vector<size_t> well_formed;
    std::string digests;
    std::string signatures;
    for (size_t i = 0; i < items.size(); i++) {
      if (items[i].signature.size() != kSignatureSize) continue;
      well_formed.push_back(i);
      AppendDigest(digests, items[i].input);
      signatures += items[i].signature;
    }
    std::vector<curvet_status> results(well_formed.size(), CURVET_BAD_SIGNATURE);
    curvet_curve9767_verify_pinned_batch_vartime(results.data(), In(signatures), &key_, kHashOid,
                                                 In(digests), sizeof(Digest), results.size());
    std::vector<Verdict> verdicts(items.size(), Verdict::kMalformedSignature);
    for (size_t i = 0; i < results.size(); i++) verdicts[well_formed[i]] = VerdictOf(results[i]);
    return verdicts;
  }

 private:
  curvet_curve9767_pinned_key key_;
};

class Schnorr final : public Algorithm, SignatureScheme {
 public:
  std::string_view name() const override { return "curve9767-schnorr"; }
  const SignatureScheme* signature_scheme() const override { return this; }
  size_t digest_size() const override { return CURVET_SHA3_256_SIZE; }

  absl::StatusOr<KeyPair> Generate() const override {
    return ImportRaw(RandomSecret(CURVET_CURVE9767_SEED_SIZE));
  }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view seed) const override {
    if (seed.size() != CURVET_CURVE9767_SEED_SIZE) {
      return InvalidPrivateKey("must be the 32-byte seed");
    }
    return KeyPair{Secret(seed), SchnorrSigner(seed).public_key()};
  }

  absl::StatusOr<std::unique_ptr<const Signer>> NewSigner(std::string_view seed) const override {
    return std::make_unique<SchnorrSigner>(seed);
  }

  std::unique_ptr<const Verifier> NewVerifier(std::string_view public_key) const override {
    return std::make_unique<SchnorrVerifier>(public_key);
  }

  std::unique_ptr<const Verifier> NewTableVerifier(std::string_view public_key) const override {
    auto verifier = std::make_unique<PinnedSchnorrVerifier>();
    if (!verifier->Pin(public_key)) return nullptr;
    return verifier;
  }
};

absl::StatusOr<std::string> HashToCurve(std::string_view message, std::string_view dst) {
  curvet_curve9767_point point;
  const curvet_status status = curvet_curve9767_hash_to_curve_with_dst(
      &point, In(message), message.size(), In(dst), dst.size());
  if (status != CURVET_OK) return absl::InternalError(curvet_status_text(status));
  std::string encoded(CURVET_CURVE9767_POINT_SIZE, '\0');
  curvet_curve9767_point_encode(Out(encoded), &point);
  return encoded;
}

}  // namespace

Family Curve9767Family() {
  static constexpr Schnorr kSchnorr;
  return {.algorithms = {&kSchnorr},
          .suites = {{"CURVE9767_XOF:SHAKE-256_ICART_RO_", HashToCurve}}};
}

}  // namespace curvet
