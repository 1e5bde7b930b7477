#include "crypto/formats/openssl.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/x509.h>

#include "base/errors.h"
#include "crypto/formats/encodings.h"
#include "crypto/formats/rsa_parts.h"

namespace curvet::formats {
namespace {

// OpenSSL leaves out a hash that is the default of RFC 4055.
std::string PssHashOf(const EVP_PKEY& key, const char* parameter) {
  char name[64] = SN_sha1;
  EVP_PKEY_get_utf8_string_param(&key, parameter, name, sizeof name, nullptr);
  const EVP_MD* hash = EVP_get_digestbyname(name);
  return hash != nullptr ? OBJ_nid2sn(EVP_MD_get_type(hash)) : name;
}

// OpenSSL gives a salt's length for every key that has parameters.
std::optional<PssParameters> PssParametersOf(const EVP_PKEY& key) {
  size_t salt_size = 0;
  if (!EVP_PKEY_get_size_t_param(&key, OSSL_PKEY_PARAM_RSA_PSS_SALTLEN, &salt_size)) {
    return std::nullopt;
  }
  return PssParameters{PssHashOf(key, OSSL_PKEY_PARAM_RSA_DIGEST),
                       PssHashOf(key, OSSL_PKEY_PARAM_RSA_MGF1_DIGEST), salt_size};
}

// Empty if the key has no such string.
Secret OctetsOf(const EVP_PKEY& key, const char* name) {
  Secret bytes(1 + 2 * ScalarSize(KeyType::kP384), '\0');
  size_t size = 0;
  const bool found = EVP_PKEY_get_octet_string_param(&key, name, Out(bytes), bytes.size(), &size);
  bytes.resize(found ? size : 0);
  return bytes;
}

KeyType TypeOf(const EVP_PKEY& key) {
  if (EVP_PKEY_is_a(&key, "RSA") || EVP_PKEY_is_a(&key, "RSA-PSS")) return KeyType::kRsa;
  if (EVP_PKEY_is_a(&key, "ED25519")) return KeyType::kEd25519;
  if (EVP_PKEY_is_a(&key, "X25519")) return KeyType::kX25519;
  char group[32] = "";
  if (!EVP_PKEY_get_group_name(&key, group, sizeof group, nullptr)) return KeyType::kOpaque;
  for (const KeyType type : {KeyType::kP256, KeyType::kP384, KeyType::kSecp256k1}) {
    if (OBJ_sn2nid(group) == CurveOf(type)) return type;
  }
  return KeyType::kOpaque;
}

Pkey WeierstrassPkey(const Key& key) {
  const char* group = OBJ_nid2sn(CurveOf(key.type));
  const ParamBuilder builder(OSSL_PARAM_BLD_new());
  const Bignum scalar = ToBignum(key.private_key);
  const Part part = key.private_key.empty() ? Part::kPublic : Part::kPrivate;
  // One byte would be the point at infinity.
  if (!builder || key.public_key.size() <= ScalarSize(key.type) ||
      !OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, group, 0) ||
      !OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY,
                                        key.public_key.data(), key.public_key.size()) ||
      (part == Part::kPrivate &&
       !OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_PRIV_KEY, scalar.get()))) {
    return nullptr;
  }
  Pkey pkey = BuildPkey("EC", *builder, part);
  if (pkey && !EVP_PKEY_set_utf8_string_param(
                  pkey.get(), OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT, "uncompressed")) {
    return nullptr;
  }
  return pkey;
}

Pkey RawPkey(int type, const Key& key) {
  if (key.private_key.empty()) {
    return Pkey(
        EVP_PKEY_new_raw_public_key(type, nullptr, In(key.public_key), key.public_key.size()));
  }
  return Pkey(
      EVP_PKEY_new_raw_private_key(type, nullptr, In(key.private_key), key.private_key.size()));
}

}  // namespace

int CurveOf(KeyType type) {
  if (type == KeyType::kP256) return NID_X9_62_prime256v1;
  return type == KeyType::kP384 ? NID_secp384r1 : NID_secp256k1;
}

absl::Status OpenSslFailure() {
  char text[256];
  ERR_error_string_n(ERR_peek_last_error(), text, sizeof text);
  ERR_clear_error();
  return absl::InternalError(text);
}

Bignum ToBignum(std::string_view bytes) {
  Bignum number(BN_secure_new());
  if (!number || BN_bin2bn(In(bytes), SizeOf(bytes), number.get()) == nullptr) {
    throw std::bad_alloc();
  }
  BN_set_flags(number.get(), BN_FLG_CONSTTIME);
  return number;
}

Secret BytesOf(const BIGNUM& number) {
  Secret bytes(BN_num_bytes(&number), '\0');
  BN_bn2bin(&number, Out(bytes));
  return bytes;
}

Secret IntegerOf(const EVP_PKEY& key, const char* name) {
  BIGNUM* number = nullptr;
  if (!EVP_PKEY_get_bn_param(&key, name, &number)) return {};
  return BytesOf(*Bignum(number));
}

Pkey BuildPkey(const char* type, OSSL_PARAM_BLD& builder, Part part) {
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(&builder));
  const PkeyContext context(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr));
  const int selection = part == Part::kPrivate ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
  EVP_PKEY* key = nullptr;
  if (!parameters || !context || EVP_PKEY_fromdata_init(context.get()) <= 0 ||
      EVP_PKEY_fromdata(context.get(), &key, selection, parameters.get()) <= 0) {
    return nullptr;
  }
  return Pkey(key);
}

Pkey ToPkey(const Key& key) {
  switch (key.type) {
    case KeyType::kRsa:
      return key.private_key.empty() ? FromDer<EVP_PKEY_free>(d2i_PUBKEY, key.public_key)
                                     : FromDer<EVP_PKEY_free>(d2i_AutoPrivateKey, key.private_key);
    case KeyType::kP256:
    case KeyType::kP384:
    case KeyType::kSecp256k1:
      return WeierstrassPkey(key);
    case KeyType::kEd25519:
      return RawPkey(EVP_PKEY_ED25519, key);
    case KeyType::kX25519:
      return RawPkey(EVP_PKEY_X25519, key);
    case KeyType::kBip340:
    case KeyType::kOpaque:
      break;
  }
  return nullptr;
}

absl::StatusOr<Key> FromPkey(const EVP_PKEY& pkey, Part part) {
  Key key{.type = TypeOf(pkey)};
  if (key.type == KeyType::kOpaque) return UnservedType();
  if (key.type == KeyType::kRsa) {
    if (!IntegerOf(pkey, OSSL_PKEY_PARAM_RSA_FACTOR3).empty()) {
      return Fault("is an RSA key of more than two primes");
    }
    ASSIGN_OR_RETURN(key, RsaKey(RsaPartsOf(pkey), part));
    key.pss_only = EVP_PKEY_is_a(&pkey, "RSA-PSS");
    key.pss_parameters = PssParametersOf(pkey);
    return key;
  }
  key.public_key = OctetsOf(pkey, OSSL_PKEY_PARAM_PUB_KEY);
  if (part == Part::kPublic) return key;
  key.private_key =
      EVP_PKEY_is_a(&pkey, "EC")
          ? Padded(IntegerOf(pkey, OSSL_PKEY_PARAM_PRIV_KEY), ScalarSize(key.type)).value_or("")
          : OctetsOf(pkey, OSSL_PKEY_PARAM_PRIV_KEY);
  return key;
}

}  // namespace curvet::formats
