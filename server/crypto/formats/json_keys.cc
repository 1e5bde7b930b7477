#include "crypto/formats/json_keys.h"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/strings/escaping.h"
#include "base/errors.h"
#include "base/hex_or_base64.h"
#include "crypto/formats/encodings.h"
#include "crypto/formats/passphrase.h"
#include "crypto/formats/rsa_parts.h"
#include "curvet/sha2.h"

namespace curvet::formats {
namespace {

using Json = nlohmann::json;

constexpr int kDeepest = 16;
constexpr size_t kDerivedSize = 32;  // a keystore's AES-128 key, then the key of its checksum
constexpr size_t kAesSize = 16;
constexpr const char* kAlgorithmMember = "curvet_algorithm";

struct Curve {
  std::string_view kty, crv;
  KeyType type;
};
constexpr Curve kCurves[] = {{"EC", "P-256", KeyType::kP256},
                             {"EC", "P-384", KeyType::kP384},
                             {"EC", "secp256k1", KeyType::kSecp256k1},
                             {"EC", "P-256K", KeyType::kSecp256k1},  // as Azure writes it
                             {"OKP", "Ed25519", KeyType::kEd25519},
                             {"OKP", "X25519", KeyType::kX25519}};

// These give an empty value for a member that is absent or of another type.
const Json& Member(const Json& object, const char* name) {
  static const Json absent;
  return object.contains(name) ? object[name] : absent;
}
std::string_view Text(const Json& object, const char* name) {
  const Json& member = Member(object, name);
  return member.is_string() ? std::string_view(member.get_ref<const std::string&>()) : "";
}
uint64_t Number(const Json& object, const char* name) {
  const Json& member = Member(object, name);
  // Tools that rewrite JSON may turn 4 into 4.0 or "4".
  const Json number =
      member.is_string() ? Json::parse(Text(object, name).substr(0, 32), nullptr, false) : member;
  const double value = number.is_number() ? number.get<double>() : 0;
  return value >= 0 && value < 0x1p63 && value == std::floor(value) ? static_cast<uint64_t>(value)
                                                                    : 0;
}
Secret Hex(const Json& object, const char* name) {
  return DecodeHex<Secret>(Text(object, name)).value_or("");
}

std::string Sha256(std::string_view bytes) {
  std::string hash(CURVET_SHA256_SIZE, '\0');
  curvet_sha256(Out(hash), In(bytes), bytes.size());
  return hash;
}

bool IsKeystore(const Json& value) { return value.contains("crypto") || value.contains("Crypto"); }

bool IsPrivate(const Json& key) {
  return IsKeystore(key) || key.contains("d") || key.contains("k");
}

void Collect(const Json& value, std::vector<Json>& keys) {
  if (value.contains("kty") || IsKeystore(value)) {
    if (keys.empty() || keys.back() != value) keys.push_back(value);
  } else if (value.is_structured()) {
    for (const Json& member : value) Collect(member, keys);
  }
}

// The keys in each outermost pair of braces that is JSON, but for trailing commas.
std::vector<Json> KeysIn(Secret text) {
  std::vector<Json> keys;
  size_t start = 0;
  int braces = 0;
  bool quoted = false, too_deep = false;
  const auto bound_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    too_deep |= depth > kDeepest;
    return !too_deep;
  };
  for (size_t at = 0; at < text.size(); at++) {
    const char c = text[at];
    if (braces == 0 && c != '{') continue;
    if (quoted && c == '\\') at++;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '}' || c == ']') {
      char& before = text[text.find_last_not_of(" \t\n", at - 1)];
      if (before == ',') before = ' ';
    }
    if (c == '{' && braces++ == 0) start = at;
    if (c == '}' && --braces == 0) {
      Collect(Json::parse(std::string_view(text).substr(start, at + 1 - start), bound_depth,
                          /*allow_exceptions=*/false,
                          /*ignore_comments=*/true),
              keys);
    }
    if (too_deep) return {};
  }
  return keys;
}

absl::StatusOr<Json> OnlyKey(std::string_view text, Part part) {
  std::vector<Json> keys = KeysIn(Secret(text));
  if (keys.empty()) keys = KeysIn(Unescaped(text));  // JSON kept in a JSON string
  if (keys.empty()) return Fault("looks like a JWK or a keystore, but is not valid JSON");
  std::erase_if(keys, [&](const Json& key) { return IsPrivate(key) != (part == Part::kPrivate); });
  if (keys.empty()) return WrongPart(part);
  if (keys.size() > 1) return SeveralKeys(part);
  return std::move(keys.front());
}

absl::StatusOr<Key> ReadJwkNumbers(const Json& jwk, Part part) {
  bool damaged = false;
  const auto bytes = [&](const char* name) {
    std::optional<Secret> value = DecodeBase64<Secret>(Text(jwk, name));
    damaged |= jwk.contains(name) && !value;
    return std::move(value).value_or("");
  };
  absl::Status fault = Fault("is a JWK with a member that is missing, too long or not base64");

  if (Text(jwk, "kty") == "RSA") {
    RsaParts parts{bytes("n"), bytes("e"),  bytes("d"),  bytes("p"),
                   bytes("q"), bytes("dp"), bytes("dq"), bytes("qi")};
    return damaged ? fault : RsaKey(std::move(parts), part);
  }
  const Curve* curve = std::ranges::find(kCurves, Text(jwk, "crv"), &Curve::crv);
  if (curve == std::end(kCurves)) return UnservedType();
  Key key{.type = curve->type};
  // Some writers drop the leading zeros of an integer, and some add one.
  const auto integer = [&](const char* name) {
    std::optional<Secret> value = Padded(bytes(name), ScalarSize(key.type));
    damaged |= !jwk.contains(name) || !value;
    return std::move(value).value_or("");
  };
  if (curve->kty == "OKP") {
    key.public_key = bytes("x");
    key.private_key = bytes("d");
  } else {
    if (part == Part::kPrivate) key.private_key = integer("d");
    if (part == Part::kPublic || jwk.contains("x")) {
      key.public_key = "\x04" + integer("x") + integer("y");
    }
  }
  if (damaged) return fault;
  return key;
}

// A member of the wrong type is kept as JSON, which names no purpose that an algorithm has.
std::string PurposeIn(const Json& member) {
  if (member.is_null()) return "";
  return member.is_string() ? member.get<std::string>() : member.dump();
}

absl::StatusOr<Key> ReadJwk(const Json& jwk, Part part) {
  ASSIGN_OR_RETURN(Key key, ReadJwkNumbers(jwk, part));
  key.purpose.use = PurposeIn(Member(jwk, "use"));
  key.purpose.alg = PurposeIn(Member(jwk, "alg"));
  for (const Json& operation : Member(jwk, "key_ops")) {
    key.purpose.key_ops.push_back(PurposeIn(operation));
  }
  return key;
}

// EIP-2335 takes a password in NFKD, without the C0 and C1 control codes and DEL.
absl::StatusOr<Secret> KeystorePassword(std::string_view passphrase) {
  uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(
      In(passphrase), std::ssize(passphrase), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT));
  if (size < 0) return InvalidField("passphrase", "is not UTF-8");
  Secret password;
  for (utf8proc_ssize_t at = 0; at < size; at++) {
    if (mapped[at] == 0xc2 && mapped[at + 1] < 0xa0) {
      at++;
    } else if (mapped[at] >= 0x20 && mapped[at] != 0x7f) {
      password.push_back(static_cast<char>(mapped[at]));
    }
  }
  curvet_wipe(mapped, size);
  std::free(mapped);
  return password;
}

absl::StatusOr<Secret> Pbkdf2(std::string_view password, std::string_view salt, uint64_t rounds) {
  Secret key(kDerivedSize, '\0');
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): SizeOf gives the length
  if (!PKCS5_PBKDF2_HMAC(password.data(), SizeOf(password), In(salt), SizeOf(salt),
                         static_cast<int>(rounds), EVP_sha256(), SizeOf(key), Out(key))) {
    return OpenSslFailure();
  }
  return key;
}

absl::StatusOr<Secret> DeriveKeystoreKey(const Json& kdf, const Passphrase& passphrase) {
  const Json& params = Member(kdf, "params");
  ASSIGN_OR_RETURN(const Secret password, KeystorePassword(passphrase.text));
  if (Text(kdf, "function") == "scrypt") {
    return Scrypt({password, passphrase.limits}, Hex(params, "salt"),
                  {Number(params, "n"), Number(params, "r"), Number(params, "p")}, kDerivedSize);
  }
  if (Text(kdf, "function") != "pbkdf2" || Text(params, "prf") != "hmac-sha256") {
    return UnknownEncryption();
  }
  RETURN_IF_ERROR(CheckPbkdf2Rounds(Number(params, "c"), passphrase.limits));
  return Pbkdf2(password, Hex(params, "salt"), Number(params, "c"));
}

std::string Checksum(const Secret& derived, std::string_view ciphertext) {
  return Sha256(derived.substr(kAesSize).append(ciphertext));
}

// In CTR mode this also encrypts.
absl::StatusOr<Secret> Crypt(const Secret& derived, std::string_view iv, std::string_view bytes) {
  return Decrypt(EVP_aes_128_ctr(), derived.substr(0, kAesSize), iv, bytes);
}

absl::StatusOr<Key> ReadKeystore(const Json& keystore, const Passphrase& passphrase) {
  if (Number(keystore, "version") != 4) {
    return Fault(
        "is a keystore, but not of version 4 (EIP-2335); a wallet's version 3 is not read");
  }
  const Json& crypto = Member(keystore, "crypto");
  const Json& cipher = Member(crypto, "cipher");
  const Json& checksum = Member(crypto, "checksum");
  const Secret ciphertext = Hex(cipher, "message");
  if (Text(cipher, "function") != "aes-128-ctr" || Text(checksum, "function") != "sha256") {
    return UnknownEncryption();
  }
  Key key{.public_key = std::string(Hex(keystore, "pubkey")),
          .was_encrypted = true,
          .from_keystore = true,
          .keystore_algorithm = std::string(Text(keystore, kAlgorithmMember))};
  if (key.public_key.empty() && !Text(keystore, "pubkey").empty()) {
    return Fault("is a keystore whose public key is not hex");
  }
  RETURN_IF_ERROR(RequirePassphrase(passphrase));
  ASSIGN_OR_RETURN(const Secret derived, DeriveKeystoreKey(Member(crypto, "kdf"), passphrase));
  if (Checksum(derived, ciphertext) != std::string_view(Hex(checksum, "message"))) {
    return WrongPassphrase();
  }
  ASSIGN_OR_RETURN(key.private_key,
                   Crypt(derived, Hex(Member(cipher, "params"), "iv"), ciphertext));
  return key;
}

std::string RandomUuid() {
  std::string bytes = RandomBytes(16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);
  std::string uuid = absl::BytesToHexString(bytes);
  for (const size_t at : {20, 16, 12, 8}) uuid.insert(at, "-");
  return uuid;
}

}  // namespace

bool LooksLikeJsonKey(std::string_view text) {
  const auto has = [&](const char* part) { return text.find(part) != std::string_view::npos; };
  return has("\"kty") || has("\"crypto") || has("\"Crypto");
}

bool HasJsonPrivateKey(std::string_view text) {
  return std::ranges::any_of(KeysIn(Secret(text)), IsPrivate);
}

absl::StatusOr<Key> ReadJsonPrivateKey(std::string_view text, const Passphrase& passphrase) {
  ASSIGN_OR_RETURN(const Json key, OnlyKey(text, Part::kPrivate));
  return IsKeystore(key) ? ReadKeystore(key, passphrase) : ReadJwk(key, Part::kPrivate);
}

absl::StatusOr<Key> ReadJsonPublicKey(std::string_view text) {
  ASSIGN_OR_RETURN(const Json key, OnlyKey(text, Part::kPublic));
  return ReadJwk(key, Part::kPublic);
}

absl::StatusOr<std::string> WritePublicJwk(const Key& key, std::string_view kid,
                                           std::string_view alg) {
  Json jwk;
  if (key.type == KeyType::kRsa) {
    const Pkey pkey = ToPkey(key);
    if (!pkey) return OpenSslFailure();
    const RsaParts parts = RsaPartsOf(*pkey);
    jwk = {{"kty", "RSA"}, {"n", Base64Url(parts.n)}, {"e", Base64Url(parts.e)}};
  } else {
    const Curve* curve = std::ranges::find(kCurves, key.type, &Curve::type);
    if (curve == std::end(kCurves)) return absl::InternalError("no JWK holds this type of key");
    const size_t x_at = curve->kty == "EC" ? 1 : 0, size = ScalarSize(key.type);
    jwk = {{"kty", curve->kty},
           {"crv", curve->crv},
           {"x", Base64Url(key.public_key.substr(x_at, size))}};
    if (curve->kty == "EC") jwk["y"] = Base64Url(key.public_key.substr(x_at + size));
  }
  jwk["kid"] = kid;
  if (!alg.empty()) jwk["alg"] = alg;
  return jwk.dump() + "\n";
}

absl::StatusOr<std::string> WriteKeystore(const Key& key, std::string_view passphrase) {
  const std::string salt = RandomBytes(kDerivedSize), iv = RandomBytes(kAesSize);
  ASSIGN_OR_RETURN(const Secret password, KeystorePassword(passphrase));
  ASSIGN_OR_RETURN(const Secret derived, Pbkdf2(password, salt, kExportRounds));
  ASSIGN_OR_RETURN(const Secret ciphertext, Crypt(derived, iv, key.private_key));
  const auto module = [](const char* function, Json params, std::string_view message) {
    return Json{{"function", function},
                {"params", std::move(params)},
                {"message", absl::BytesToHexString(std::string(message))}};
  };
  const Json kdf_params = {{"dklen", kDerivedSize},
                           {"c", kExportRounds},
                           {"prf", "hmac-sha256"},
                           {"salt", absl::BytesToHexString(salt)}};
  Json keystore = {
      {"crypto",
       {{"kdf", module("pbkdf2", kdf_params, "")},
        {"checksum", module("sha256", Json::object(), Checksum(derived, ciphertext))},
        {"cipher", module("aes-128-ctr", {{"iv", absl::BytesToHexString(iv)}}, ciphertext)}}},
      {"pubkey", absl::BytesToHexString(key.public_key)},
      {"path", ""},
      {"uuid", RandomUuid()},
      {"version", 4}};
  if (!key.keystore_algorithm.empty()) keystore[kAlgorithmMember] = key.keystore_algorithm;
  return keystore.dump(2) + "\n";
}

}  // namespace curvet::formats
