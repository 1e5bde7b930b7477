#include "crypto/jose/foreign.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/rsa.h>

#include <algorithm>

#include "base/errors.h"
#include "base/json_depth.h"
#include "crypto/formats/json_keys.h"

namespace curvet::jose {

struct JwsAlgorithm {
  std::string_view name;
  KeyType type;
  const char* hash;
  bool is_pss = false;
};

namespace {

using formats::Fault;
using Json = nlohmann::json;

// RFC 7518, section 3.1; RFC 8037; and RFC 9864, which renames the last.
constexpr JwsAlgorithm kJwsAlgorithms[] = {
    {"RS256", KeyType::kRsa, "SHA256"},       {"RS384", KeyType::kRsa, "SHA384"},
    {"RS512", KeyType::kRsa, "SHA512"},       {"PS256", KeyType::kRsa, "SHA256", true},
    {"PS384", KeyType::kRsa, "SHA384", true}, {"PS512", KeyType::kRsa, "SHA512", true},
    {"ES256", KeyType::kP256, "SHA256"},      {"ES384", KeyType::kP384, "SHA384"},
    {"EdDSA", KeyType::kEd25519, nullptr},    {"Ed25519", KeyType::kEd25519, nullptr}};

constexpr uint64_t kDeepest = 16;
constexpr size_t kLongestExcerpt = 300;
constexpr size_t kMostKeys = 100;
constexpr int kMostTries = 8;  // for a JWT or keys without a `kid`
constexpr int kFewestRsaBits = 2048;

// JWS puts r and s side by side, and OpenSSL takes DER. Empty if the size is wrong.
std::string EcdsaDer(std::string_view signature, size_t half) {
  const formats::Owned<ECDSA_SIG, ECDSA_SIG_free> pair(ECDSA_SIG_new());
  if (!pair || signature.size() != 2 * half) return "";
  ECDSA_SIG_set0(pair.get(), formats::ToBignum(signature.substr(0, half)).release(),
                 formats::ToBignum(signature.substr(half)).release());
  return std::string(formats::ToDer(i2d_ECDSA_SIG, pair.get()));
}

bool Verifies(EVP_PKEY& key, const Jwt& jwt) {
  const JwsAlgorithm& algorithm = *jwt.algorithm;
  const std::string signature =
      IsEcdsa(algorithm.type) ? EcdsaDer(jwt.signature, ScalarSize(algorithm.type)) : jwt.signature;
  const formats::Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  EVP_PKEY_CTX* options = nullptr;
  const bool valid = context &&
                     EVP_DigestVerifyInit_ex(context.get(), &options, algorithm.hash, nullptr,
                                             nullptr, &key, nullptr) == 1 &&
                     (!algorithm.is_pss ||
                      (EVP_PKEY_CTX_set_rsa_padding(options, RSA_PKCS1_PSS_PADDING) == 1 &&
                       EVP_PKEY_CTX_set_rsa_pss_saltlen(options, RSA_PSS_SALTLEN_DIGEST) == 1)) &&
                     EVP_DigestVerify(context.get(), In(signature), signature.size(),
                                      In(jwt.signed_part), jwt.signed_part.size()) == 1;
  ERR_clear_error();
  return valid;
}

}  // namespace

Json ParseObject(std::string_view text) {
  // The parser would take a NUL for the end. Its own callback could bound the depth, but takes
  // quadratic time over a long list of objects.
  if (text.find('\0') != std::string_view::npos || JsonDepth(text) > kDeepest) return nullptr;
  Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!value.is_object()) return nullptr;
  return value;
}

std::string TextOf(const Json& object, const char* name) {
  const auto member = object.find(name);
  return member != object.end() && member->is_string() ? member->get<std::string>() : "";
}

std::string Excerpt(const Json& value) {
  const std::string text =
      value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  return text.size() <= kLongestExcerpt ? text : text.substr(0, kLongestExcerpt) + "...";
}

absl::StatusOr<Jwt> Jwt::Parse(std::string_view text) {
  if (std::ranges::count(text, '.') != 2) return Fault("is not three parts with dots between them");
  const size_t first = text.find('.'), last = text.rfind('.');
  const Json header = ParseObject(FromBase64Url(text.substr(0, first)).value_or(""));
  Json claims = ParseObject(FromBase64Url(text.substr(first + 1, last - first - 1)).value_or(""));
  const std::optional<std::string> signature = FromBase64Url(text.substr(last + 1));
  if (header.is_null() || claims.is_null() || !signature) {
    return Fault("has a part that is not base64url, or not a JSON object");
  }
  const std::string alg = TextOf(header, "alg");
  const JwsAlgorithm* algorithm = std::ranges::find(kJwsAlgorithms, alg, &JwsAlgorithm::name);
  if (algorithm == std::end(kJwsAlgorithms)) {
    return Fault("has the algorithm " + Excerpt(alg) +
                 ", which is none of RS256 to RS512, PS256 to PS512, ES256, ES384 and EdDSA");
  }
  if (header.contains("crit")) return Fault("needs an extension (crit) that the server lacks");
  return Jwt{algorithm, TextOf(header, "kid"), std::move(claims), std::string(text.substr(0, last)),
             *signature};
}

absl::StatusOr<KeySet::Key> KeySet::ReadKey(const Json& jwk) {
  if (!jwk.contains("kty")) return Fault("has no kty");
  ASSIGN_OR_RETURN(const formats::Key key, formats::ReadJsonPublicKey(jwk.dump()));
  const auto& [use, alg, operations] = key.purpose;
  const auto fits = [&](const JwsAlgorithm& each) {
    return each.type == key.type && (key.purpose.alg.empty() || key.purpose.alg == each.name);
  };
  if ((!use.empty() && use != "sig") || std::ranges::none_of(kJwsAlgorithms, fits) ||
      (!operations.empty() && std::ranges::count(operations, "verify") == 0)) {
    return Fault("is for another use or algorithm");
  }
  formats::Pkey pkey = formats::ToPkey(key);
  ERR_clear_error();
  if (!pkey) return Fault("is damaged");
  if (key.type == KeyType::kRsa && (EVP_PKEY_get_bits(pkey.get()) < kFewestRsaBits ||
                                    formats::IntegerOf(*pkey, OSSL_PKEY_PARAM_RSA_E) == "\x01")) {
    return Fault("is an RSA key of under 2048 bits, or with the exponent 1");
  }
  // Ed25519 has two names for one algorithm.
  return Key{TextOf(jwk, "kid"), key.type == KeyType::kRsa ? alg : "", key.type, std::move(pkey)};
}

absl::StatusOr<KeySet> KeySet::Read(std::string_view text) {
  const Json set = ParseObject(text);
  if (set.is_null()) return Fault("is not a JWK Set: it is not valid JSON, or not one object");
  const Json jwks = set.contains("kty")    ? Json::array({set})
                    : set.contains("keys") ? set["keys"]
                                           : Json();
  if (!jwks.is_array())
    return Fault("is not a JWK Set, which is JSON of the form {\"keys\": [...]}");
  if (jwks.empty()) return Fault("holds no key");
  if (jwks.size() > kMostKeys) return Fault("holds more than 100 keys");
  KeySet keys;
  absl::Status first_fault;
  for (const Json& jwk : jwks) {
    if (jwk.contains("d") || jwk.contains("k")) {
      return Fault("holds a private or secret key, where only public ones belong");
    }
    absl::StatusOr<Key> key = ReadKey(jwk);
    first_fault.Update(key.status());
    if (key.ok()) keys.keys_.push_back(*std::move(key));
  }
  if (!keys.keys_.empty()) return keys;
  return Fault("holds no key that can verify a JWT: the first " +
               std::string(first_fault.message()));
}

bool KeySet::Has(std::string_view kid) const {
  return std::ranges::count(keys_, kid, &Key::kid) > 0;
}

bool KeySet::Signed(const Jwt& jwt) const {
  int tries = 0;
  for (const Key& key : keys_) {
    if (key.type != jwt.algorithm->type || (!key.alg.empty() && key.alg != jwt.algorithm->name) ||
        (!key.kid.empty() && !jwt.kid.empty() && key.kid != jwt.kid)) {
      continue;
    }
    if (Verifies(*key.pkey, jwt)) return true;
    if (++tries == kMostTries) break;
  }
  return false;
}

}  // namespace curvet::jose
