#include "clients/pkcs11/signing.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/escaping.h"
#include "clients/pkcs11/server.h"

namespace curvet::pkcs11 {
namespace {

constexpr size_t kLongestInput = 4 << 20;

constexpr Mechanism kMechanisms[] = {
    {CKM_RSA_PKCS, CKK_RSA, 0},
    {CKM_SHA256_RSA_PKCS, CKK_RSA, 32},
    {CKM_SHA384_RSA_PKCS, CKK_RSA, 48},
    {CKM_SHA512_RSA_PKCS, CKK_RSA, 64},
    {CKM_RSA_PKCS_PSS, CKK_RSA, 0, true},
    {CKM_SHA256_RSA_PKCS_PSS, CKK_RSA, 32, true},
    {CKM_SHA384_RSA_PKCS_PSS, CKK_RSA, 48, true},
    {CKM_SHA512_RSA_PKCS_PSS, CKK_RSA, 64, true},
    {CKM_ECDSA, CKK_EC, 0},
    {CKM_ECDSA_SHA256, CKK_EC, 32},
    {CKM_ECDSA_SHA384, CKK_EC, 48},
    {CKM_ECDSA_SHA512, CKK_EC, 64},
    {CKM_EDDSA, CKK_EC_EDWARDS, 0},
};

struct Hash {
  size_t size;
  CK_MECHANISM_TYPE type;
  CK_RSA_PKCS_MGF_TYPE mask;
  const char* digest_info;  // in hex, up to the digest (RFC 8017, section 9.2)
};
constexpr Hash kHashes[] = {
    {32, CKM_SHA256, CKG_MGF1_SHA256, "3031300d060960864801650304020105000420"},
    {48, CKM_SHA384, CKG_MGF1_SHA384, "3041300d060960864801650304020205000430"},
    {64, CKM_SHA512, CKG_MGF1_SHA512, "3051300d060960864801650304020305000440"},
};

std::string DigestIn(const std::string& info) {
  for (const Hash& hash : kHashes) {
    const size_t head = std::strlen(hash.digest_info) / 2;
    if (info.size() == head + hash.size &&
        absl::BytesToHexString(info.substr(0, head)) == hash.digest_info) {
      return info.substr(head);
    }
  }
  throw Refusal{CKR_DATA_INVALID,
                "CKM_RSA_PKCS signs only a DigestInfo of SHA-256, SHA-384 or SHA-512"};
}

}  // namespace

std::span<const Mechanism> Mechanisms() { return kMechanisms; }

Signing::Signing(std::shared_ptr<const Key> key, const CK_MECHANISM& chosen)
    : key_(std::move(key)),
      mechanism_(std::ranges::find(kMechanisms, chosen.mechanism, &Mechanism::type)) {
  Require(mechanism_ != std::end(kMechanisms), CKR_MECHANISM_INVALID);
  Require(mechanism_->key_type == key_->type, CKR_KEY_TYPE_INCONSISTENT);
  CK_RSA_PKCS_PSS_PARAMS pss{};
  Require(chosen.ulParameterLen == (mechanism_->is_pss ? sizeof pss : 0) &&
              (!mechanism_->is_pss || chosen.pParameter != nullptr),
          CKR_MECHANISM_PARAM_INVALID);
  if (mechanism_->is_pss) {
    std::memcpy(&pss, chosen.pParameter, sizeof pss);
    const Hash* hash = std::ranges::find(kHashes, pss.hashAlg, &Hash::type);
    Require(hash != std::end(kHashes) && hash->mask == pss.mgf && pss.sLen < key_->signature_size &&
                (mechanism_->hash_size == 0 || mechanism_->hash_size == hash->size),
            CKR_MECHANISM_PARAM_INVALID,
            "PSS needs SHA-256, SHA-384 or SHA-512, the same hash for MGF1, and a salt that fits");
    pss_hash_size_ = hash->size;
    salt_size_ = pss.sLen;
  }
  curvet_sha256_init(&sha256_);
  curvet_sha384_init(&sha384_);
  curvet_sha512_init(&sha512_);
}

void Signing::Add(std::string_view bytes) {
  const auto* in = reinterpret_cast<const uint8_t*>(bytes.data());
  if (mechanism_->hash_size == 32) return curvet_sha256_update(&sha256_, in, bytes.size());
  if (mechanism_->hash_size == 48) return curvet_sha384_update(&sha384_, in, bytes.size());
  if (mechanism_->hash_size == 64) return curvet_sha512_update(&sha512_, in, bytes.size());
  Require(bytes.size() <= kLongestInput - input_.size(), CKR_DATA_LEN_RANGE,
          "the input is over 4 MiB; RSA and ECDSA keys sign a digest, and so input of any size");
  input_ += bytes;
}

std::string Signing::Digest() {
  std::string digest(mechanism_->hash_size, '\0');
  auto* out = reinterpret_cast<uint8_t*>(digest.data());
  if (digest.size() == 32) curvet_sha256_final(out, &sha256_);
  if (digest.size() == 48) curvet_sha384_final(out, &sha384_);
  if (digest.size() == 64) curvet_sha512_final(out, &sha512_);
  if (!digest.empty()) return digest;
  return mechanism_->type == CKM_RSA_PKCS ? DigestIn(input_) : input_;
}

std::string Signing::Finish() {
  nlohmann::json request = {{"key", key_->name}, {"keyVersion", key_->version}};
  if (key_->type == CKK_EC_EDWARDS) {
    request["message"] = absl::Base64Escape(input_);
  } else if (std::string digest = Digest(); key_->type == CKK_EC) {
    Require(digest.size() >= 20 && digest.size() <= 64, CKR_DATA_LEN_RANGE,
            "CKM_ECDSA signs a digest, of 20 to 64 bytes");
    // ECDSA takes the first bytes of a long digest, and a short one as an integer.
    const size_t size = key_->signature_size / 2;
    digest = std::string(size - std::min(size, digest.size()), '\0') + digest.substr(0, size);
    request.update({{"digest", absl::Base64Escape(digest)}, {"format", "compact"}});
  } else {
    Require(!mechanism_->is_pss || digest.size() == pss_hash_size_, CKR_DATA_LEN_RANGE);
    request.update({{"digest", absl::Base64Escape(digest)},
                    {"hash", "sha" + std::to_string(8 * digest.size())},
                    {"padding", mechanism_->is_pss ? "pss" : "pkcs1"}});
    if (mechanism_->is_pss) request["saltLength"] = salt_size_;
  }
  std::string signature = BytesIn(CallServer("SigningService/Sign", request).at("signature"));
  Require(signature.size() == signature_size(), CKR_DEVICE_ERROR, "the key was replaced");
  return signature;
}

}  // namespace curvet::pkcs11
