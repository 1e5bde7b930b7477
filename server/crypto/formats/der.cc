#include "crypto/formats/der.h"

#include <openssl/pkcs12.h>
#include <openssl/x509.h>

#include <new>
#include <vector>

#include "base/errors.h"
#include "crypto/formats/passphrase.h"

namespace curvet::formats {
namespace {

using namespace std::string_view_literals;
using Pkcs8 = Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free>;

std::string_view ViewOf(const ASN1_STRING* string) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(string)),
          static_cast<size_t>(ASN1_STRING_length(string))};
}

// The contents of the parameters of `algorithm`; empty unless they are of that ASN.1 type.
std::string_view ParametersOf(const X509_ALGOR& algorithm, int type = V_ASN1_SEQUENCE) {
  if (algorithm.parameter == nullptr || algorithm.parameter->type != type) return "";
  return ViewOf(algorithm.parameter->value.asn1_string);
}

// A number that does not fit is over every limit.
uint64_t NumberOf(const ASN1_INTEGER* integer) {
  uint64_t number = 0;
  return ASN1_INTEGER_get_uint64(&number, integer) ? number : UINT64_MAX;
}

// OpenSSL's own PKCS #8 code refuses scrypt above 32 MiB.
absl::StatusOr<Secret> DecryptWithScrypt(const PBE2PARAM& scheme, std::string_view ciphertext,
                                         const Passphrase& passphrase) {
  const auto kdf = FromDer<SCRYPT_PARAMS_free>(d2i_SCRYPT_PARAMS, ParametersOf(*scheme.keyfunc));
  const EVP_CIPHER* cipher = EVP_get_cipherbyobj(scheme.encryption->algorithm);
  if (!kdf || cipher == nullptr) return UnknownEncryption();
  const ScryptCost cost{NumberOf(kdf->costParameter), NumberOf(kdf->blockSize),
                        NumberOf(kdf->parallelizationParameter)};
  ASSIGN_OR_RETURN(const Secret key,
                   Scrypt(passphrase, ViewOf(kdf->salt), cost, EVP_CIPHER_get_key_length(cipher)));
  return Decrypt(cipher, key, ParametersOf(*scheme.encryption, V_ASN1_OCTET_STRING), ciphertext);
}

absl::StatusOr<Secret> DecryptPkcs8(const X509_SIG& encrypted, const Passphrase& passphrase) {
  const X509_ALGOR* algorithm = nullptr;
  const ASN1_OCTET_STRING* ciphertext = nullptr;
  X509_SIG_get0(&encrypted, &algorithm, &ciphertext);

  uint64_t rounds = 0;
  if (OBJ_obj2nid(algorithm->algorithm) != NID_pbes2) {
    const auto scheme = FromDer<PBEPARAM_free>(d2i_PBEPARAM, ParametersOf(*algorithm));
    if (scheme) rounds = NumberOf(scheme->iter);
  } else if (const auto scheme = FromDer<PBE2PARAM_free>(d2i_PBE2PARAM, ParametersOf(*algorithm))) {
    const int kdf_id = OBJ_obj2nid(scheme->keyfunc->algorithm);
    if (kdf_id == NID_id_scrypt) return DecryptWithScrypt(*scheme, ViewOf(ciphertext), passphrase);
    const auto kdf = FromDer<PBKDF2PARAM_free>(d2i_PBKDF2PARAM, ParametersOf(*scheme->keyfunc));
    if (kdf_id == NID_id_pbkdf2 && kdf) rounds = NumberOf(kdf->iter);
  }
  RETURN_IF_ERROR(CheckPbkdf2Rounds(rounds, passphrase.limits));

  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context(EVP_CIPHER_CTX_new());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): SizeOf gives the length
  if (!context || !EVP_PBE_CipherInit(algorithm->algorithm, passphrase.text.data(),
                                      SizeOf(passphrase.text), algorithm->parameter, context.get(),
                                      /*en_de=*/0)) {
    return UnknownEncryption();
  }
  return FinishDecrypting(*context, ViewOf(ciphertext));
}

// RFC 5958's second version, which carries the public key, and which OpenSSL 3.0 cannot read.
std::optional<Key> ReadEd25519Version2(std::string_view der) {
  constexpr size_t kSize = 32, kHeadAt = 2;  // after the SEQUENCE's tag and length
  // OpenSSL can write all that precedes the seed.
  static const std::string head = [] {
    const Pkey pkey = ToPkey({.type = KeyType::kEd25519, .private_key = Secret(kSize, '\0')});
    const Pkcs8 info(pkey ? EVP_PKEY2PKCS8(pkey.get()) : nullptr);
    const bool made = info && PKCS8_pkey_set0(info.get(), OBJ_nid2obj(NID_ED25519), /*version=*/1,
                                              V_ASN1_UNDEF, nullptr, nullptr, 0);
    const Secret sample = ToDer(i2d_PKCS8_PRIV_KEY_INFO, info.get());
    if (!made || sample.empty()) throw std::bad_alloc();
    return std::string(sample.begin() + kHeadAt, sample.end() - kSize);
  }();
  const size_t seed_at = kHeadAt + head.size();
  if (der.size() < seed_at + kSize || !der.substr(kHeadAt).starts_with(head)) return std::nullopt;
  const std::string_view rest = der.substr(seed_at + kSize);
  return Key{
      .type = KeyType::kEd25519,
      .private_key = Secret(der.substr(seed_at, kSize)),
      .public_key = std::string(rest.size() > kSize ? rest.substr(rest.size() - kSize) : "")};
}

// RFC 5480: id-ecPublicKey, the curve's identifier, and the start of the BIT STRING.
std::string_view HeadBeforePoint(KeyType type) {
  const auto encode = [](KeyType curve) {
    const size_t size = 1 + 2 * ScalarSize(curve);
    const Owned<X509_PUBKEY, X509_PUBKEY_free> info(X509_PUBKEY_new());
    const bool made =
        info &&
        X509_PUBKEY_set0_param(info.get(), OBJ_nid2obj(NID_X9_62_id_ecPublicKey), V_ASN1_OBJECT,
                               OBJ_nid2obj(CurveOf(curve)),
                               static_cast<uint8_t*>(OPENSSL_zalloc(size)), static_cast<int>(size));
    const Secret sample = ToDer(i2d_X509_PUBKEY, info.get());
    if (!made || sample.size() <= size) throw std::bad_alloc();
    return std::string(sample.data(), sample.size() - size);
  };
  // Encoded once, because each verification with a given public key comes here.
  static const std::string p256 = encode(KeyType::kP256), p384 = encode(KeyType::kP384),
                           secp256k1 = encode(KeyType::kSecp256k1);
  return type == KeyType::kP256 ? p256 : type == KeyType::kP384 ? p384 : secp256k1;
}

absl::StatusOr<std::optional<Key>> ReadPlainPrivateDer(std::string_view der) {
  if (std::optional<Key> key = ReadEd25519Version2(der)) return key;
  const Pkey pkey = FromDer<EVP_PKEY_free>(d2i_AutoPrivateKey, der);
  if (!pkey) return std::nullopt;
  return FromPkey(*pkey, Part::kPrivate);
}

absl::StatusOr<std::optional<Key>> ReadEncryptedPkcs8(const X509_SIG& encrypted,
                                                      const Passphrase& passphrase) {
  ASSIGN_OR_RETURN(const Secret plain, DecryptPkcs8(encrypted, passphrase));
  ASSIGN_OR_RETURN(std::optional<Key> key, ReadPlainPrivateDer(plain));
  if (!key) return WrongPassphrase();  // the padding was right by chance
  key->was_encrypted = true;
  return key;
}

// Gives the passphrase as the bundle's writer encoded it: an empty one has two forms.
absl::StatusOr<std::string_view> CheckMac(PKCS12& bundle, const Passphrase& passphrase) {
  const X509_ALGOR* hash = nullptr;
  const ASN1_INTEGER* rounds = nullptr;
  PKCS12_get0_mac(nullptr, &hash, nullptr, &rounds, &bundle);
  if (EVP_get_digestbyobj(hash->algorithm) == nullptr) return UnknownEncryption();
  RETURN_IF_ERROR(CheckPbkdf2Rounds(rounds != nullptr ? NumberOf(rounds) : 1, passphrase.limits));
  const auto holds = [&](std::string_view text) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): SizeOf gives the length
    return PKCS12_verify_mac(&bundle, text.data(), SizeOf(text)) == 1;
  };
  if (passphrase.text.empty()) {
    for (const std::string_view empty : {""sv, std::string_view()}) {
      if (holds(empty)) return empty;
    }
  }
  RETURN_IF_ERROR(RequirePassphrase(passphrase));
  if (!holds(passphrase.text)) return WrongPassphrase();
  return passphrase.text;
}

void FreeSafes(STACK_OF(PKCS7) * safes) { sk_PKCS7_pop_free(safes, PKCS7_free); }
void FreeBags(STACK_OF(PKCS12_SAFEBAG) * bags) {
  sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
}

// The PKCS #8 of each key. Writers encrypt a key by itself, and certificates as a whole safe, which
// stays shut. PKCS12_parse would open it at any cost, fail on its RC2, and take the first of two
// keys.
std::vector<Secret> KeysInBundle(const PKCS12& bundle) {
  std::vector<Secret> keys;
  const Owned<STACK_OF(PKCS7), FreeSafes> safes(PKCS12_unpack_authsafes(&bundle));
  for (int i = 0; i < sk_PKCS7_num(safes.get()); i++) {
    const Owned<STACK_OF(PKCS12_SAFEBAG), FreeBags> bags(
        PKCS12_unpack_p7data(sk_PKCS7_value(safes.get(), i)));
    for (int j = 0; j < sk_PKCS12_SAFEBAG_num(bags.get()); j++) {
      const PKCS12_SAFEBAG* bag = sk_PKCS12_SAFEBAG_value(bags.get(), j);
      keys.push_back(ToDer(i2d_X509_SIG, PKCS12_SAFEBAG_get0_pkcs8(bag)) +
                     ToDer(i2d_PKCS8_PRIV_KEY_INFO, PKCS12_SAFEBAG_get0_p8inf(bag)));
    }
  }
  std::erase(keys, "");
  return keys;
}

absl::StatusOr<std::optional<Key>> ReadPkcs12(PKCS12& bundle, Passphrase passphrase) {
  const bool has_mac = PKCS12_mac_present(&bundle) != 0;
  if (has_mac) {
    ASSIGN_OR_RETURN(passphrase.text, CheckMac(bundle, passphrase));
  }
  const std::vector<Secret> keys = KeysInBundle(bundle);
  if (keys.empty()) return Fault("is a PKCS #12 bundle in which no private key was found");
  if (keys.size() > 1) return SeveralKeys(Part::kPrivate);
  if (const auto encrypted = FromDer<X509_SIG_free>(d2i_X509_SIG, keys.front())) {
    if (!has_mac) RETURN_IF_ERROR(RequirePassphrase(passphrase));
    return ReadEncryptedPkcs8(*encrypted, passphrase);
  }
  ASSIGN_OR_RETURN(std::optional<Key> key, ReadPlainPrivateDer(keys.front()));
  if (key) key->was_encrypted = has_mac;
  return key;
}

}  // namespace

bool IsDerSequence(std::string_view bytes) {
  if (bytes.size() < 4 || bytes[0] != (V_ASN1_CONSTRUCTED | V_ASN1_SEQUENCE)) return false;
  const uint8_t* in = In(bytes);
  if (in[1] == 0x80) return bytes.ends_with("\0\0"sv);
  if (in[1] == 0x81) return bytes.size() == 3U + in[2];
  if (in[1] == 0x82) return bytes.size() == 4U + (in[2] << 8 | in[3]);
  // Hex may start with "0" and its own length, but a key's first member has a byte below space.
  return in[1] < 0x80 && bytes.size() == 2U + in[1] && in[3] < ' ';
}

absl::StatusOr<std::optional<Key>> ReadPrivateDer(std::string_view der,
                                                  const Passphrase& passphrase) {
  if (const auto bundle = FromDer<PKCS12_free>(d2i_PKCS12, der)) {
    return ReadPkcs12(*bundle, passphrase);
  }
  const auto encrypted = FromDer<X509_SIG_free>(d2i_X509_SIG, der);
  if (!encrypted) return ReadPlainPrivateDer(der);
  RETURN_IF_ERROR(RequirePassphrase(passphrase));
  return ReadEncryptedPkcs8(*encrypted, passphrase);
}

absl::StatusOr<std::optional<Key>> ReadPublicDer(std::string_view der) {
  Pkey pkey = FromDer<EVP_PKEY_free>(d2i_PUBKEY, der);
  if (const auto certificate = pkey ? nullptr : FromDer<X509_free>(d2i_X509, der)) {
    pkey.reset(X509_get_pubkey(certificate.get()));
  }
  const uint8_t* cursor = In(der);
  if (!pkey) pkey.reset(d2i_PublicKey(EVP_PKEY_RSA, nullptr, &cursor, SizeOf(der)));
  if (pkey) return FromPkey(*pkey, Part::kPublic);
  if (FromDer<PKCS12_free>(d2i_PKCS12, der)) {
    return Fault("is a PKCS #12 bundle; give only its certificate or its public key");
  }
  if (FromDer<EVP_PKEY_free>(d2i_AutoPrivateKey, der)) return WrongPart(Part::kPublic);
  return std::nullopt;
}

std::string WriteSubjectPublicKeyInfo(const Key& key) {
  return std::string(ToDer(i2d_PUBKEY, ToPkey(key).get()));
}

std::string WrapPoint(KeyType type, std::string_view point) {
  return std::string(HeadBeforePoint(type)).append(point);
}

std::string_view PointIn(KeyType type, std::string_view der) {
  const std::string_view head = HeadBeforePoint(type);
  if (der.size() != head.size() + 1 + 2 * ScalarSize(type) || !der.starts_with(head)) return "";
  return der.substr(head.size());
}

absl::StatusOr<Secret> WriteEncryptedPkcs8(const Key& key, std::string_view passphrase) {
  constexpr int kSaltSize = 16;
  const Pkey pkey = ToPkey(key);
  const Pkcs8 plain(pkey ? EVP_PKEY2PKCS8(pkey.get()) : nullptr);
  if (!plain) return OpenSslFailure();
  const Owned<X509_SIG, X509_SIG_free> encrypted(
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): SizeOf gives the length
      PKCS8_encrypt(NID_hmacWithSHA256, EVP_aes_256_cbc(), passphrase.data(), SizeOf(passphrase),
                    nullptr, kSaltSize, kExportRounds, plain.get()));
  Secret der = ToDer(i2d_X509_SIG, encrypted.get());
  if (der.empty()) return OpenSslFailure();
  return der;
}

}  // namespace curvet::formats
