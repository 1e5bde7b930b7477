// ECDSA and BIP-340 on secp256k1, from libsecp256k1. The stored private key is the integer, in 32
// big-endian bytes.
#include <secp256k1.h>
#include <secp256k1_recovery.h>
#include <secp256k1_schnorrsig.h>

#include <cstdlib>

#include "base/errors.h"
#include "crypto/algorithms/families.h"
#include "crypto/algorithms/scalars.h"
#include "crypto/algorithms/sha2.h"
#include "crypto/algorithms/taproot.h"
#include "crypto/formats/der.h"

namespace curvet {
namespace {

constexpr size_t kSize = 32;  // of a scalar or a coordinate
constexpr size_t kLongestDer = 72;
constexpr uint8_t kLastRecoveryId = 3;

const secp256k1_context* Context() {
  static const secp256k1_context* const context = [] {
    secp256k1_context* fresh = secp256k1_context_create(SECP256K1_CONTEXT_NONE);
    if (!secp256k1_context_randomize(fresh, In(RandomSecret(kSize)))) std::abort();
    return fresh;
  }();
  return context;
}

absl::Status Refused() { return absl::InternalError("libsecp256k1 refuses a stored key"); }

// Deterministic (RFC 6979), with low S.
class EcdsaSigner final : public Signer {
 public:
  explicit EcdsaSigner(std::string_view scalar) : scalar_(scalar) {}

  absl::StatusOr<std::string> Sign(SignatureInput input) const override {
    secp256k1_ecdsa_recoverable_signature recoverable;
    if (!secp256k1_ecdsa_sign_recoverable(Context(), &recoverable, In(Sha2Of(input, kSize)),
                                          In(scalar_), nullptr, nullptr)) {
      return Refused();
    }
    if (input.format == SignatureFormat::kDefault || input.format == SignatureFormat::kDer) {
      secp256k1_ecdsa_signature plain;
      secp256k1_ecdsa_recoverable_signature_convert(Context(), &plain, &recoverable);
      size_t size = kLongestDer;
      std::string der(size, '\0');
      secp256k1_ecdsa_signature_serialize_der(Context(), Out(der), &size, &plain);
      return der.substr(0, size);
    }
    std::string compact(2 * kSize, '\0');
    int id = 0;
    secp256k1_ecdsa_recoverable_signature_serialize_compact(Context(), Out(compact), &id,
                                                            &recoverable);
    if (input.format == SignatureFormat::kRecoverable) compact.push_back(static_cast<char>(id));
    return compact;
  }

 private:
  const Secret scalar_;
};

class EcdsaVerifier final : public Verifier {
 public:
  explicit EcdsaVerifier(std::string_view public_key) {
    const std::string_view point = formats::PointIn(KeyType::kSecp256k1, public_key);
    usable_ =
        !point.empty() && secp256k1_ec_pubkey_parse(Context(), &key_, In(point), point.size());
  }

  Verdict Verify(SignatureInput input, std::string_view signature) const override {
    if (!usable_) return Verdict::kInvalidPublicKey;
    secp256k1_ecdsa_signature parsed;
    if (!Parse(parsed, input.format, signature)) return Verdict::kMalformedSignature;
    const bool high_s = secp256k1_ecdsa_signature_normalize(Context(), &parsed, &parsed);
    const std::string digest = Sha2Of(input, kSize);
    const bool valid = input.format == SignatureFormat::kRecoverable
                           ? Recovers(signature, digest)
                           : secp256k1_ecdsa_verify(Context(), &parsed, In(digest), &key_);
    if (!valid) return Verdict::kMismatch;
    return high_s && !input.allow_high_s ? Verdict::kHighS : Verdict::kValid;
  }

 private:
  static bool Parse(secp256k1_ecdsa_signature& parsed, SignatureFormat format,
                    std::string_view bytes) {
    if (format == SignatureFormat::kDefault || format == SignatureFormat::kDer) {
      return !bytes.empty() &&
             secp256k1_ecdsa_signature_parse_der(Context(), &parsed, In(bytes), bytes.size());
    }
    const bool has_id = format == SignatureFormat::kRecoverable;
    return bytes.size() == 2 * kSize + has_id &&
           (!has_id || In(bytes)[2 * kSize] <= kLastRecoveryId) &&
           secp256k1_ecdsa_signature_parse_compact(Context(), &parsed, In(bytes));
  }

  bool Recovers(std::string_view signature, std::string_view digest) const {
    secp256k1_ecdsa_recoverable_signature parsed;
    secp256k1_pubkey recovered;
    return secp256k1_ecdsa_recoverable_signature_parse_compact(Context(), &parsed, In(signature),
                                                               signature.back()) &&
           secp256k1_ecdsa_recover(Context(), &recovered, &parsed, In(digest)) &&
           secp256k1_ec_pubkey_cmp(Context(), &recovered, &key_) == 0;
  }

  secp256k1_pubkey key_{};
  bool usable_ = false;
};

// Uncompressed; empty unless `scalar` is a private key.
std::string PublicPoint(std::string_view scalar) {
  secp256k1_pubkey key;
  if (scalar.size() != kSize || !secp256k1_ec_pubkey_create(Context(), &key, In(scalar))) return "";
  size_t size = 1 + 2 * kSize;
  std::string point(size, '\0');
  secp256k1_ec_pubkey_serialize(Context(), Out(point), &size, &key, SECP256K1_EC_UNCOMPRESSED);
  return point;
}

class EcdsaSecp256k1 final : public Algorithm, SignatureScheme {
 public:
  std::string_view name() const override { return "ecdsa-secp256k1-sha256"; }
  KeyType key_type() const override { return KeyType::kSecp256k1; }
  const SignatureScheme* signature_scheme() const override { return this; }
  size_t digest_size() const override { return CURVET_SHA256_SIZE; }
  std::string_view jws_name() const override { return "ES256K"; }
  bool HasHash(size_t size) const override { return size == digest_size(); }
  bool HasFormat(SignatureFormat format) const override {
    return format != SignatureFormat::kUnknown;
  }

  absl::StatusOr<KeyPair> Generate() const override { return GenerateScalar(*this); }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view scalar) const override {
    const std::string point = PublicPoint(scalar);
    if (point.empty()) return InvalidScalar(key_type());
    return KeyPair{Secret(scalar), formats::WrapPoint(key_type(), point)};
  }

  absl::StatusOr<std::unique_ptr<const Signer>> NewSigner(std::string_view scalar) const override {
    return std::make_unique<EcdsaSigner>(scalar);
  }

  std::unique_ptr<const Verifier> NewVerifier(std::string_view public_key) const override {
    return std::make_unique<EcdsaVerifier>(public_key);
  }
};

// BIP-341's t, for an internal key and the root of its scripts.
std::string TapTweak(const secp256k1_xonly_pubkey& key, std::string_view merkle_root) {
  constexpr std::string_view kTag = "TapTweak";
  std::string hashed(kSize, '\0'), tweak(kSize, '\0');
  secp256k1_xonly_pubkey_serialize(Context(), Out(hashed), &key);
  hashed += merkle_root;
  if (!secp256k1_tagged_sha256(Context(), Out(tweak), In(kTag), kTag.size(), In(hashed),
                               hashed.size())) {
    std::abort();
  }
  return tweak;
}

bool ToOutputKey(secp256k1_xonly_pubkey& key, std::string_view merkle_root) {
  secp256k1_pubkey sum;
  return secp256k1_xonly_pubkey_tweak_add(Context(), &sum, &key, In(TapTweak(key, merkle_root))) &&
         secp256k1_xonly_pubkey_from_pubkey(Context(), &key, nullptr, &sum);
}

class Bip340Signer final : public Signer {
 public:
  ~Bip340Signer() override { curvet_wipe(&pair_, sizeof pair_); }

  bool Load(std::string_view scalar) {
    return secp256k1_keypair_create(Context(), &pair_, In(scalar)) &&
           secp256k1_keypair_xonly_pub(Context(), &public_key_, nullptr, &pair_);
  }

  // BIP-340 recommends both the fresh randomness and the check.
  absl::StatusOr<std::string> Sign(SignatureInput input) const override {
    if (input.merkle_root) {
      Bip340Signer tweaked = *this;
      if (!secp256k1_keypair_xonly_tweak_add(Context(), &tweaked.pair_,
                                             In(TapTweak(public_key_, *input.merkle_root))) ||
          !ToOutputKey(tweaked.public_key_, *input.merkle_root)) {
        return Refused();
      }
      return tweaked.Sign({input.bytes});
    }
    Secret random = RandomSecret(kSize);
    secp256k1_schnorrsig_extraparams options = SECP256K1_SCHNORRSIG_EXTRAPARAMS_INIT;
    options.ndata = random.data();
    std::string signature(2 * kSize, '\0');
    if (!secp256k1_schnorrsig_sign_custom(Context(), Out(signature), In(input.bytes),
                                          input.bytes.size(), &pair_, &options) ||
        !secp256k1_schnorrsig_verify(Context(), In(signature), In(input.bytes), input.bytes.size(),
                                     &public_key_)) {
      return Refused();
    }
    return signature;
  }

 private:
  secp256k1_keypair pair_{};
  secp256k1_xonly_pubkey public_key_{};
};

class Bip340Verifier final : public Verifier {
 public:
  explicit Bip340Verifier(std::string_view public_key)
      : usable_(public_key.size() == kSize &&
                secp256k1_xonly_pubkey_parse(Context(), &key_, In(public_key))) {}

  Verdict Verify(SignatureInput input, std::string_view signature) const override {
    secp256k1_xonly_pubkey key = key_;
    if (!usable_ || (input.merkle_root && !ToOutputKey(key, *input.merkle_root))) {
      return Verdict::kInvalidPublicKey;
    }
    if (signature.size() != 2 * kSize) return Verdict::kMalformedSignature;
    return secp256k1_schnorrsig_verify(Context(), In(signature), In(input.bytes),
                                       input.bytes.size(), &key)
               ? Verdict::kValid
               : Verdict::kMismatch;
  }

 private:
  secp256k1_xonly_pubkey key_{};
  const bool usable_;
};

class Bip340 final : public Algorithm, SignatureScheme {
 public:
  std::string_view name() const override { return "bip340"; }
  KeyType key_type() const override { return KeyType::kBip340; }
  const SignatureScheme* signature_scheme() const override { return this; }
  size_t digest_size() const override { return 0; }

  absl::StatusOr<KeyPair> Generate() const override { return GenerateScalar(*this); }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view scalar) const override {
    const std::string point = PublicPoint(scalar);
    if (point.empty()) return InvalidScalar(key_type());
    return KeyPair{Secret(scalar), point.substr(1, kSize)};
  }

  absl::StatusOr<std::unique_ptr<const Signer>> NewSigner(std::string_view scalar) const override {
    auto signer = std::make_unique<Bip340Signer>();
    if (!signer->Load(scalar)) return Refused();
    return signer;
  }

  std::unique_ptr<const Verifier> NewVerifier(std::string_view public_key) const override {
    return std::make_unique<Bip340Verifier>(public_key);
  }
};

}  // namespace

absl::Status CheckMerkleRoot(const Algorithm& algorithm, std::string_view merkle_root) {
  if (algorithm.key_type() != KeyType::kBip340) {
    return InvalidField("taproot_merkle_root", "is only for bip340");
  }
  if (merkle_root.empty() || merkle_root.size() == kSize) return absl::OkStatus();
  return InvalidField("taproot_merkle_root", "must be empty, or have 32 bytes");
}

absl::StatusOr<std::string> TaprootOutputKey(std::string public_key, std::string_view merkle_root) {
  secp256k1_xonly_pubkey key;
  if (!secp256k1_xonly_pubkey_parse(Context(), &key, In(public_key)) ||
      !ToOutputKey(key, merkle_root)) {
    return Refused();
  }
  secp256k1_xonly_pubkey_serialize(Context(), Out(public_key), &key);
  return public_key;
}

Family Secp256k1Family() {
  static constexpr EcdsaSecp256k1 kEcdsa;
  static constexpr Bip340 kBip340;
  return {.algorithms = {&kEcdsa, &kBip340}, .suites = {}};
}

}  // namespace curvet
