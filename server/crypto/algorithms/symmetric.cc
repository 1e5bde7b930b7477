// AES-256-GCM and HMAC, from OpenSSL. The stored private key is the key itself.
#include "crypto/algorithms/symmetric.h"

#include <openssl/hmac.h>

#include "crypto/algorithms/families.h"
#include "crypto/algorithms/sha2.h"
#include "crypto/formats/openssl.h"

namespace curvet {
namespace {

class AesGcm final : public Algorithm, EncryptionScheme {
 public:
  std::string_view name() const override { return "aes256-gcm"; }
  const EncryptionScheme* encryption_scheme() const override { return this; }

  absl::StatusOr<KeyPair> Generate() const override {
    return ImportRaw(RandomSecret(kSymmetricKeySize));
  }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view key) const override {
    if (key.size() != kSymmetricKeySize) return InvalidPrivateKey("must be 32 bytes");
    return KeyPair{Secret(key), ""};
  }

  absl::StatusOr<std::string> Seal(std::string_view key, std::string_view plaintext,
                                   std::string_view associated_data) const override {
    std::string sealed = RandomBytes(kNonceSize);
    sealed.resize(kNonceSize + plaintext.size() + kTagSize);
    uint8_t* const out = Out(sealed) + kNonceSize;
    if (!Run(out, out + plaintext.size(), /*encrypts=*/true, key, sealed, associated_data,
             plaintext)) {
      return formats::OpenSslFailure();
    }
    return sealed;
  }

  std::optional<Secret> Open(std::string_view key, std::string_view sealed,
                             std::string_view associated_data) const override {
    if (sealed.size() < kNonceSize + kTagSize) return std::nullopt;
    Secret plaintext(sealed.size() - kNonceSize - kTagSize, '\0');
    std::string tag(sealed.substr(sealed.size() - kTagSize));
    if (!Run(Out(plaintext), Out(tag), /*encrypts=*/false, key, sealed, associated_data,
             sealed.substr(kNonceSize, plaintext.size()))) {
      return std::nullopt;
    }
    return plaintext;
  }

 private:
  static constexpr int kNonceSize = 12, kTagSize = 16;

  // Writes `tag` if it encrypts, and otherwise checks it. The nonce is the start of `sealed`.
  static bool Run(uint8_t* out, uint8_t* tag, bool encrypts, std::string_view key,
                  std::string_view sealed, std::string_view associated_data, std::string_view in) {
    static const EVP_CIPHER* const cipher = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
    const formats::Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> owned(EVP_CIPHER_CTX_new());
    EVP_CIPHER_CTX* const context = owned.get();
    int size = 0;
    const auto update = [&](uint8_t* to, std::string_view from) {
      return from.empty() ||
             EVP_CipherUpdate(context, to, &size, In(from), formats::SizeOf(from)) == 1;
    };
    return context != nullptr &&
           EVP_CipherInit_ex2(context, cipher, In(key), In(sealed), encrypts, nullptr) == 1 &&
           (encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, kTagSize, tag) == 1) &&
           update(nullptr, associated_data) && update(out, in) &&
           EVP_CipherFinal_ex(context, out, &size) == 1 &&
           (!encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, kTagSize, tag) == 1);
  }
};

class HmacKeys final : public Algorithm {
 public:
  std::string_view name() const override { return "hmac-sha256"; }
  bool is_mac() const override { return true; }

  absl::StatusOr<KeyPair> Generate() const override {
    return ImportRaw(RandomSecret(kSymmetricKeySize));
  }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view key) const override {
    if (key.size() < kSymmetricKeySize || key.size() > 512) {
      return InvalidPrivateKey("must be 32 to 512 bytes");
    }
    return KeyPair{Secret(key), ""};
  }
};

}  // namespace

absl::StatusOr<std::string> Hmac(std::string_view key, size_t hash_size, std::string_view message) {
  const EVP_MD* hash = hash_size == CURVET_SHA256_SIZE   ? EVP_sha256()
                       : hash_size == CURVET_SHA384_SIZE ? EVP_sha384()
                                                         : EVP_sha512();
  std::string mac(EVP_MD_get_size(hash), '\0');
  if (!HMAC(hash, In(key), formats::SizeOf(key), In(message), message.size(), Out(mac), nullptr)) {
    return formats::OpenSslFailure();
  }
  return mac;
}

Family SymmetricFamily() {
  static constexpr AesGcm kAesGcm;
  static constexpr HmacKeys kHmac;
  return {.algorithms = {&kAesGcm, &kHmac}};
}

}  // namespace curvet
