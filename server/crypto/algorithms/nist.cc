// ECDSA on P-256 and P-384, from OpenSSL. The stored private key is the integer, big-endian and of
// the curve's size. Signatures have low S. Verification takes either S, as FIPS 186 does.
#include <openssl/ec.h>

#include "base/errors.h"
#include "crypto/algorithms/families.h"
#include "crypto/algorithms/scalars.h"
#include "crypto/algorithms/sha2.h"
#include "crypto/formats/der.h"
#include "crypto/formats/openssl.h"

namespace curvet {
namespace {

using formats::Bignum;
using EcdsaSignature = formats::Owned<ECDSA_SIG, ECDSA_SIG_free>;

struct NistCurve {
  std::string_view name, jws_name;
  KeyType type;
  size_t size = ScalarSize(type);  // of its own hash too
  const EC_GROUP* group = EC_GROUP_new_by_curve_name(formats::CurveOf(type));

  std::string DigestOf(const SignatureInput& input) const {
    return Sha2Of(input, input.hash_size != 0 ? input.hash_size : size);
  }

  // Empty unless `scalar` is a private key.
  std::string PointOf(std::string_view scalar) const {
    const Bignum number = formats::ToBignum(scalar);
    const formats::Owned<EC_POINT, EC_POINT_free> point(EC_POINT_new(group));
    std::string bytes(1 + 2 * size, '\0');
    const bool ok = scalar.size() == size && point &&
                    BN_cmp(number.get(), EC_GROUP_get0_order(group)) < 0 &&
                    EC_POINT_mul(group, point.get(), number.get(), nullptr, nullptr, nullptr) &&
                    EC_POINT_point2oct(group, point.get(), POINT_CONVERSION_UNCOMPRESSED,
                                       Out(bytes), bytes.size(), nullptr) == bytes.size();
    return ok ? bytes : "";
  }

  // Makes S the lesser of itself and its negative. False only for want of memory.
  bool LowerS(ECDSA_SIG& signature) const {
    const BIGNUM* s = ECDSA_SIG_get0_s(&signature);
    Bignum negated(BN_new());
    if (!negated || !BN_sub(negated.get(), EC_GROUP_get0_order(group), s)) return false;
    if (BN_cmp(s, negated.get()) < 0) return true;
    BIGNUM* r = BN_dup(ECDSA_SIG_get0_r(&signature));
    return r != nullptr && ECDSA_SIG_set0(&signature, r, negated.release());
  }

  std::string CompactOf(const ECDSA_SIG& signature) const {
    std::string compact(2 * size, '\0');
    const int half = static_cast<int>(size);
    BN_bn2binpad(ECDSA_SIG_get0_r(&signature), Out(compact), half);
    BN_bn2binpad(ECDSA_SIG_get0_s(&signature), Out(compact) + half, half);
    return compact;
  }

  std::string DerOf(std::string_view compact) const {
    const EcdsaSignature signature(ECDSA_SIG_new());
    if (!signature || compact.size() != 2 * size) return "";
    ECDSA_SIG_set0(signature.get(), formats::ToBignum(compact.substr(0, size)).release(),
                   formats::ToBignum(compact.substr(size)).release());
    return std::string(formats::ToDer(i2d_ECDSA_SIG, signature.get()));
  }
};

bool IsCompact(SignatureFormat format) {
  return format == SignatureFormat::kCompact || format == SignatureFormat::kJws;
}

// Null unless `der` is the one encoding of its two integers.
EcdsaSignature ParseStrictly(std::string_view der) {
  EcdsaSignature signature = formats::FromDer<ECDSA_SIG_free>(d2i_ECDSA_SIG, der);
  if (formats::ToDer(i2d_ECDSA_SIG, signature.get()) != der) signature.reset();
  return signature;
}

class NistSigner final : public Signer {
 public:
  NistSigner(const NistCurve& curve, formats::Pkey key) : curve_(curve), key_(std::move(key)) {}

  absl::StatusOr<std::string> Sign(SignatureInput input) const override {
    return std::move(SignBatch({&input, 1}).front());
  }

  // A context costs a tenth of a signature, and threads may not share one.
  std::vector<absl::StatusOr<std::string>> SignBatch(
      std::span<const SignatureInput> inputs) const override {
    const formats::PkeyContext context(EVP_PKEY_CTX_new(key_.get(), nullptr));
    const bool ready = context && EVP_PKEY_sign_init(context.get()) == 1;
    std::vector<absl::StatusOr<std::string>> signatures;
    signatures.reserve(inputs.size());
    for (const SignatureInput& input : inputs) {
      signatures.push_back(ready ? SignIn(*context, input) : formats::OpenSslFailure());
    }
    return signatures;
  }

 private:
  absl::StatusOr<std::string> SignIn(EVP_PKEY_CTX& context, const SignatureInput& input) const {
    const std::string digest = curve_.DigestOf(input);
    size_t size = EVP_PKEY_get_size(key_.get());
    std::string der(size, '\0');
    if (EVP_PKEY_sign(&context, Out(der), &size, In(digest), digest.size()) != 1) {
      return formats::OpenSslFailure();
    }
    const EcdsaSignature signature =
        formats::FromDer<ECDSA_SIG_free>(d2i_ECDSA_SIG, std::string_view(der).substr(0, size));
    if (!signature || !curve_.LowerS(*signature)) return formats::OpenSslFailure();
    if (IsCompact(input.format)) return curve_.CompactOf(*signature);
    uint8_t* end = Out(der);  // a lower S is no longer
    if (i2d_ECDSA_SIG(signature.get(), &end) <= 0) return formats::OpenSslFailure();
    der.resize(end - Out(der));
    return der;
  }

  const NistCurve& curve_;
  const formats::Pkey key_;
};

class NistVerifier final : public Verifier {
 public:
  NistVerifier(const NistCurve& curve, std::string_view public_key)
      : curve_(curve),
        key_(formats::ToPkey(
            {.type = curve.type,
             .public_key = std::string(formats::PointIn(curve.type, public_key))})) {}

  Verdict Verify(SignatureInput input, std::string_view signature) const override {
    if (!key_) return Verdict::kInvalidPublicKey;
    const std::string der =
        IsCompact(input.format) ? curve_.DerOf(signature) : std::string(signature);
    if (!ParseStrictly(der)) return Verdict::kMalformedSignature;
    const std::string digest = curve_.DigestOf(input);
    const formats::PkeyContext context(EVP_PKEY_CTX_new(key_.get(), nullptr));
    const bool valid =
        context && EVP_PKEY_verify_init(context.get()) == 1 &&
        EVP_PKEY_verify(context.get(), In(der), der.size(), In(digest), digest.size()) == 1;
    return valid ? Verdict::kValid : Verdict::kMismatch;
  }

 private:
  const NistCurve& curve_;
  const formats::Pkey key_;
};

class NistEcdsa final : public Algorithm, SignatureScheme {
 public:
  explicit NistEcdsa(const NistCurve& curve) : curve_(curve) {}

  std::string_view name() const override { return curve_.name; }
  KeyType key_type() const override { return curve_.type; }
  const SignatureScheme* signature_scheme() const override { return this; }
  size_t digest_size() const override { return curve_.size; }
  std::string_view jws_name() const override { return curve_.jws_name; }
  // This allows nothing new: ECDSA cuts or pads any digest to one of the curve's own size.
  bool HasHash(size_t size) const override { return IsSha2Size(size); }
  bool HasFormat(SignatureFormat format) const override {
    return format != SignatureFormat::kRecoverable && format != SignatureFormat::kUnknown;
  }

  absl::StatusOr<KeyPair> Generate() const override { return GenerateScalar(*this); }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view scalar) const override {
    const std::string point = curve_.PointOf(scalar);
    if (point.empty()) return InvalidScalar(key_type());
    return KeyPair{Secret(scalar), formats::WrapPoint(key_type(), point)};
  }

  absl::StatusOr<std::unique_ptr<const Signer>> NewSigner(std::string_view scalar) const override {
    formats::Pkey key = formats::ToPkey({key_type(), Secret(scalar), curve_.PointOf(scalar)});
    if (!key) return formats::OpenSslFailure();
    return std::make_unique<NistSigner>(curve_, std::move(key));
  }

  std::unique_ptr<const Verifier> NewVerifier(std::string_view public_key) const override {
    return std::make_unique<NistVerifier>(curve_, public_key);
  }

 private:
  const NistCurve curve_;
};

}  // namespace

Family NistFamily() {
  static const NistEcdsa p256({"ecdsa-p256-sha256", "ES256", KeyType::kP256});
  static const NistEcdsa p384({"ecdsa-p384-sha384", "ES384", KeyType::kP384});
  return {.algorithms = {&p256, &p384}};
}

}  // namespace curvet
