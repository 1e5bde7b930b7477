#include "crypto/algorithms/key_purpose.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace curvet {
namespace {

using formats::Fault;
using formats::Part;
using formats::Quoted;

std::string NameOf(KeyType type) {
  switch (type) {
    case KeyType::kRsa:
      return "an RSA key";
    case KeyType::kP256:
      return "a P-256 key";
    case KeyType::kP384:
      return "a P-384 key";
    case KeyType::kSecp256k1:
    case KeyType::kBip340:
      return "a secp256k1 key";
    case KeyType::kEd25519:
      return "an Ed25519 key";
    case KeyType::kX25519:
      return "an X25519 key";
    case KeyType::kOpaque:
      break;
  }
  return "a raw key or a keystore";
}

absl::Status Mismatch(const std::string& found, const Algorithm& algorithm,
                      const std::string& needed) {
  return Fault("is " + found + ", but " + NameOf(algorithm) + " needs " + needed);
}

absl::Status CheckKeystore(const Algorithm& algorithm, const std::string& stated) {
  const bool for_bls = stated.empty();
  if (for_bls ? algorithm.bls_scheme() != nullptr : stated == algorithm.name()) {
    return absl::OkStatus();
  }
  const std::string other = FindAlgorithm(stated).ok() ? stated : "an unknown algorithm";
  return Fault("is a keystore for " + (for_bls ? "BLS" : other) + ", not " + NameOf(algorithm));
}

absl::Status CheckPss(const Algorithm& algorithm, const formats::Key& key, Part part) {
  if (!algorithm.name().starts_with("rsa-pss-")) {
    return Mismatch("an RSA key for PSS only", algorithm, "a plain one");
  }
  if (!key.pss_parameters) return absl::OkStatus();
  const formats::PssParameters& bound = *key.pss_parameters;
  const size_t size = algorithm.signature_scheme()->digest_size();
  const std::string hash = absl::StrCat("SHA", 8 * size), is = "an RSA key for PSS with ";
  if (bound.hash != hash) return Mismatch(is + "another hash, " + bound.hash, algorithm, hash);
  if (bound.mgf1_hash != hash) {
    return Mismatch(is + bound.mgf1_hash + " as its MGF1 hash", algorithm, hash);
  }
  // Verify has an option for a salt of another length.
  if (part == Part::kPublic || bound.salt_size == size) return absl::OkStatus();
  return Mismatch(absl::StrCat(is, "a salt of ", bound.salt_size, " bytes"), algorithm,
                  absl::StrCat(size));
}

// RFC 9864 gave some algorithms a second name. One that chooses its padding is bound to none.
bool IsNameOf(const SignatureScheme& scheme, std::string_view alg) {
  if (alg == "Ed25519") alg = "EdDSA";
  if (alg == "ESP256") alg = "ES256";
  if (alg == "ESP384") alg = "ES384";
  return scheme.jws_name() == alg && !scheme.ChoosesPadding();
}

// To JOSE, key agreement is a part of encryption.
absl::Status CheckJwk(const Algorithm& algorithm, const formats::JwkPurpose& stated, Part part) {
  const SignatureScheme* signing = algorithm.signature_scheme();
  const auto other = [&](const std::string& purpose, const char* member) {
    return Fault(absl::StrCat("is a JWK whose \"", member, "\" says that it is for ", purpose,
                              ", not for ", NameOf(algorithm)));
  };
  const auto& [use, alg, key_ops] = stated;
  if (!use.empty() && use != (signing != nullptr ? "sig" : "enc")) {
    return other(use == "enc" ? "encryption" : use == "sig" ? "signatures" : Quoted(use), "use");
  }
  std::set<std::string> fitting = {"sign"};
  if (part == Part::kPublic) fitting.insert("verify");
  if (signing == nullptr) fitting = {"deriveBits", "deriveKey", "unwrapKey", "wrapKey"};
  const auto fits = [&](const std::string& operation) { return fitting.contains(operation); };
  if (!key_ops.empty() && std::ranges::none_of(key_ops, fits)) {
    return other(Quoted(absl::StrJoin(key_ops, ", ")), "key_ops");
  }
  if (alg.empty() || (signing != nullptr ? IsNameOf(*signing, alg) : alg.starts_with("ECDH-"))) {
    return absl::OkStatus();
  }
  return other(Quoted(alg), "alg");
}

}  // namespace

KeyType TypeInFiles(const Algorithm& algorithm) {
  return algorithm.key_type() == KeyType::kBip340 ? KeyType::kSecp256k1 : algorithm.key_type();
}

absl::Status CheckPurpose(const Algorithm& algorithm, const formats::Key& key, Part part) {
  if (key.is_raw()) return absl::OkStatus();
  if (key.from_keystore) return CheckKeystore(algorithm, key.keystore_algorithm);
  if (key.type != TypeInFiles(algorithm)) {
    return Mismatch(NameOf(key.type), algorithm, NameOf(algorithm.key_type()));
  }
  return key.pss_only ? CheckPss(algorithm, key, part) : CheckJwk(algorithm, key.purpose, part);
}

}  // namespace curvet
