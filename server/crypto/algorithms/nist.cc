// ECDSA on P-256 and P-384, from OpenSSL. The stored private key is the integer, big-endian and of
// the curve's size. Signatures have low S. Verification takes either S, as FIPS 186 does.
#include <openssl/ec.h>

#include <algorithm>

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

std::string OrderOf(const EC_GROUP& group, size_t size) {
  std::string order(size, '\0');
  BN_bn2binpad(EC_GROUP_get0_order(&group), Out(order), static_cast<int>(size));
  return order;
}

struct NistCurve {
  std::string_view name, jws_name;
  KeyType type;
  size_t size = ScalarSize(type);  // of its own hash too
  const EC_GROUP* group = EC_GROUP_new_by_curve_name(formats::CurveOf(type));
  std::string order = OrderOf(*group, size);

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

  // r and s in the curve's size, with the lesser of S and its negative. `der` is OpenSSL's own, and
  // public. Its ASN.1 functions would add a twentieth to the cost of a signature.
  std::string LowCompactOf(std::string_view der) const {
    std::string compact(2 * size, '\0');
    der.remove_prefix(2);
    for (const size_t end : {size, 2 * size}) {
      const size_t length = static_cast<uint8_t>(der[1]), kept = std::min(length, size);
      der.copy(&compact[end - kept], kept, 2 + length - kept);
      der.remove_prefix(2 + length);
    }
    std::string negated = order;
    int borrow = 0;
    for (size_t i = size; i-- > 0;) {
      const int difference = In(order)[i] - In(compact)[size + i] - borrow;
      negated[i] = static_cast<char>(difference);
      borrow = difference < 0 ? 1 : 0;
    }
    if (compact.compare(size, size, negated) > 0) compact.replace(size, size, negated);
    return compact;
  }

  // Every length here fits in one byte.
  std::string DerOf(std::string_view compact) const {
    if (compact.size() != 2 * size) return "";
    std::string der = {0x30, 0};
    for (std::string_view number : {compact.substr(0, size), compact.substr(size)}) {
      number.remove_prefix(std::min(number.find_first_not_of('\0'), size - 1));
      const size_t padding = In(number)[0] >> 7;
      der.append({0x02, static_cast<char>(padding + number.size())}).append(padding, '\0') +=
          number;
    }
    der[1] = static_cast<char>(der.size() - 2);
    return der;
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
    const std::string compact = curve_.LowCompactOf(der);
    return IsCompact(input.format) ? compact : curve_.DerOf(compact);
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
