#include "crypto/algorithms/key_files.h"

#include <openssl/err.h>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "crypto/algorithms/key_purpose.h"
#include "crypto/algorithms/rsa.h"
#include "crypto/formats/certificates.h"
#include "crypto/formats/der.h"
#include "crypto/formats/json_keys.h"
#include "crypto/formats/key_file.h"
#include "crypto/formats/openssh.h"
#include "crypto/formats/openssl.h"
#include "crypto/formats/pem.h"

namespace curvet {
namespace {

using formats::Fault;

// From the public part of a formats::Key. Empty if it is not a point of an ECDSA curve.
std::string ApiForm(const Algorithm& algorithm, const std::string& stated) {
  const KeyType type = algorithm.key_type();
  if (type == KeyType::kBip340 && stated.size() != ScalarSize(type)) {
    const bool is_point = formats::ToPkey({KeyType::kSecp256k1, "", stated}) != nullptr;
    return is_point ? stated.substr(1, ScalarSize(type)) : stated;
  }
  if (!IsEcdsa(algorithm.key_type())) return stated;
  const bool lacks_prefix = stated.size() == 2 * ScalarSize(type);  // as Ethereum writes a point
  return formats::WriteSubjectPublicKeyInfo({type, "", lacks_prefix ? "\x04" + stated : stated});
}

// The reverse of ApiForm. BIP-340's x stands for the point with even y.
formats::Key FileForm(const Algorithm& algorithm, std::string_view public_key) {
  const KeyType type = TypeInFiles(algorithm);
  std::string bytes(public_key);
  if (algorithm.key_type() == KeyType::kBip340) {
    bytes = formats::WriteSubjectPublicKeyInfo({type, "", "\x02" + bytes});
  }
  return {type, "", IsEcdsa(type) ? std::string(formats::PointIn(type, bytes)) : bytes};
}

// A keystore for BLS states the key in G1, whichever group the algorithm has.
absl::StatusOr<std::string> KeystorePublicKey(const Algorithm& algorithm, const KeyPair& pair) {
  if (algorithm.bls_scheme() == nullptr) return pair.public_key;
  ASSIGN_OR_RETURN(const Algorithm* in_g1, FindAlgorithm("bls12-381-minpk-pop"));
  ASSIGN_OR_RETURN(KeyPair other, in_g1->ImportRaw(pair.private_key));
  return std::move(other.public_key);
}

absl::Status CheckStatedPublicKey(const Algorithm& algorithm, const formats::Key& key,
                                  const KeyPair& pair) {
  if (key.public_key.empty() || ApiForm(algorithm, key.public_key) == pair.public_key) {
    return absl::OkStatus();
  }
  if (key.from_keystore && key.public_key == KeystorePublicKey(algorithm, pair).value_or("")) {
    return absl::OkStatus();
  }
  return Fault("states a public key that does not match its private key");
}

absl::Status TryOut(const Algorithm& algorithm, const KeyPair& pair) {
  if (const SignatureScheme* scheme = algorithm.signature_scheme()) {
    const SignatureInput input{"curvet: the trial of an imported key"};
    ASSIGN_OR_RETURN(const auto signer, scheme->NewSigner(pair.private_key));
    ASSIGN_OR_RETURN(const std::string signature, signer->Sign(input));
    if (scheme->NewVerifier(pair.public_key)->Verify(input, signature) != Verdict::kValid) {
      return Fault("makes signatures that do not verify");
    }
  }
  if (const AgreementScheme* scheme = algorithm.agreement_scheme()) {
    ASSIGN_OR_RETURN(const KeyPair peer, algorithm.Generate());
    ASSIGN_OR_RETURN(const Secret ours, scheme->Agree(pair.private_key, peer.public_key));
    ASSIGN_OR_RETURN(const Secret theirs, scheme->Agree(peer.private_key, pair.public_key));
    if (ours != theirs) return Fault("does not agree on a secret with a peer");
  }
  return absl::OkStatus();
}

absl::StatusOr<KeyPair> CheckedPair(const Algorithm& algorithm, std::string_view file,
                                    const formats::Passphrase& passphrase) {
  ASSIGN_OR_RETURN(
      const formats::Key key,
      (algorithm.is_mac() ? formats::ReadSecretKey : formats::ReadPrivateKey)(file, passphrase));
  RETURN_IF_ERROR(CheckPurpose(algorithm, key, formats::Part::kPrivate));
  absl::StatusOr<KeyPair> pair = algorithm.ImportRaw(key.private_key);
  if (key.is_raw() && ReasonOf(pair.status()) == "INVALID_PRIVATE_KEY") {
    return Error(pair.status().code(), "INVALID_PRIVATE_KEY",
                 std::string(pair.status().message()) + " (no key file was recognised, so it was " +
                     "read as a raw key of " + std::to_string(key.private_key.size()) + " bytes)",
                 "private_key");
  }
  RETURN_IF_ERROR(pair.status());
  if (!key.was_encrypted && !passphrase.text.empty()) {
    return InvalidField("passphrase", "must be empty: the key is not encrypted");
  }
  RETURN_IF_ERROR(CheckStatedPublicKey(algorithm, key, *pair));
  RETURN_IF_ERROR(TryOut(algorithm, *pair));
  return pair;
}

absl::StatusOr<std::string> CheckedPublicKey(const Algorithm& algorithm, std::string_view file) {
  if (IsEcdsa(algorithm.key_type()) && !formats::PointIn(algorithm.key_type(), file).empty()) {
    return std::string(file);
  }
  ASSIGN_OR_RETURN(const formats::Key key, formats::ReadPublicKey(file));
  RETURN_IF_ERROR(CheckPurpose(algorithm, key, formats::Part::kPublic));
  std::string public_key = ApiForm(algorithm, key.public_key);
  if (public_key.empty()) return Fault("is not a point of the curve of " + NameOf(algorithm));
  return public_key;
}

// Gives a fault of formats/ its subject and reason.
absl::Status ForField(const absl::Status& status, std::string_view reason, std::string_view field) {
  if (!absl::IsInvalidArgument(status) || !ReasonOf(status).empty()) return status;
  return Error(status.code(), reason, std::string(field) + " " + std::string(status.message()),
               field);
}

}  // namespace

absl::StatusOr<KeyPair> ReadKeyPair(const Algorithm& algorithm, std::string_view file,
                                    std::string_view passphrase, const KeyFileLimits& limits) {
  const absl::Cleanup forget_tried_formats = ERR_clear_error;
  absl::StatusOr<KeyPair> pair = CheckedPair(algorithm, file, {passphrase, limits});
  if (!pair.ok()) return ForField(pair.status(), "INVALID_PRIVATE_KEY", "private_key");
  return pair;
}

absl::StatusOr<std::string> ReadPublicKey(const Algorithm& algorithm, std::string_view file,
                                          std::string_view field) {
  const absl::Cleanup forget_tried_formats = ERR_clear_error;
  absl::StatusOr<std::string> key = CheckedPublicKey(algorithm, file);
  if (!key.ok()) return ForField(key.status(), "INVALID_PUBLIC_KEY", field);
  return key;
}

std::string WhyPublicKeyIsInvalid(const Algorithm& algorithm, std::string_view file) {
  const absl::StatusOr<std::string> key = ReadPublicKey(algorithm, file, "public_key");
  if (!key.ok()) return std::string(key.status().message());
  if (algorithm.key_type() == KeyType::kRsa) return "public_key " + RsaKeyProblem(algorithm, *key);
  return "public_key holds a key of " + std::to_string(key->size()) +
         " bytes, which does not encode a point that " + NameOf(algorithm) + " accepts";
}

absl::StatusOr<std::string> WritePublicKey(const Algorithm& algorithm, std::string_view public_key,
                                           PublicKeyFormat format, std::string_view id) {
  const KeyType type = algorithm.key_type();
  if (public_key.empty()) return WrongPurpose(algorithm, "use with a public key");
  const bool only_raw = type == KeyType::kOpaque;
  if (format == PublicKeyFormat::kRaw || (only_raw && format == PublicKeyFormat::kDefault)) {
    if (type == KeyType::kRsa) return InvalidField("format", "cannot be raw for an RSA key");
    return std::string(IsEcdsa(algorithm.key_type()) ? formats::PointIn(type, public_key)
                                                     : public_key);
  }
  if (only_raw) {
    return InvalidField("format", "must be raw: no standard has another for " + NameOf(algorithm));
  }
  const formats::Key key = FileForm(algorithm, public_key);
  if (format == PublicKeyFormat::kJwk) {
    const SignatureScheme* scheme = algorithm.signature_scheme();
    const bool has_one_name = scheme != nullptr && !scheme->ChoosesPadding();
    return formats::WritePublicJwk(key, id, has_one_name ? scheme->jws_name() : "");
  }
  if (format == PublicKeyFormat::kSsh) {
    std::string line = formats::WriteOpenSshPublicKey(key, id);
    if (line.empty()) return InvalidField("format", "cannot be ssh for " + NameOf(algorithm));
    return line;
  }
  const std::string der = formats::WriteSubjectPublicKeyInfo(key);
  if (der.empty()) return formats::OpenSslFailure();
  return format == PublicKeyFormat::kDer ? der : std::string(formats::WritePem("PUBLIC KEY", der));
}

absl::StatusOr<std::string> ReadChainFor(const Algorithm& algorithm, std::string_view public_key,
                                         std::string_view file) {
  if (algorithm.key_type() == KeyType::kOpaque) return WrongPurpose(algorithm, "certificates");
  ASSIGN_OR_RETURN(const std::string der,
                   WritePublicKey(algorithm, public_key, PublicKeyFormat::kDer, ""));
  absl::StatusOr<std::string> chain = formats::ReadCertificateChain(file, der);
  if (!chain.ok()) return ForField(chain.status(), "INVALID_CERTIFICATE", "certificate_chain");
  return chain;
}

absl::StatusOr<Secret> WritePlainPem(const Algorithm& algorithm, const KeyPair& pair) {
  formats::Key key = FileForm(algorithm, pair.public_key);
  key.private_key = pair.private_key;
  const Secret der = formats::ToDer(i2d_PrivateKey, formats::ToPkey(key).get());
  if (der.empty()) return formats::OpenSslFailure();
  return formats::WritePem(IsEcdsa(key.type) ? "EC PRIVATE KEY" : "RSA PRIVATE KEY", der);
}

absl::StatusOr<std::string> WriteEncryptedKey(const Algorithm& algorithm, const KeyPair& pair,
                                              std::string_view passphrase) {
  if (algorithm.key_type() == KeyType::kOpaque) {
    formats::Key key{.private_key = pair.private_key};
    ASSIGN_OR_RETURN(key.public_key, KeystorePublicKey(algorithm, pair));
    if (algorithm.bls_scheme() == nullptr) key.keystore_algorithm = algorithm.name();
    return formats::WriteKeystore(key, passphrase);
  }
  if (algorithm.key_type() == KeyType::kBip340) {
    // The file needs the true y, which BIP-340's public key leaves out.
    ASSIGN_OR_RETURN(const Algorithm* ecdsa, FindAlgorithm("ecdsa-secp256k1-sha256"));
    ASSIGN_OR_RETURN(const KeyPair whole, ecdsa->ImportRaw(pair.private_key));
    return WriteEncryptedKey(*ecdsa, whole, passphrase);
  }
  formats::Key key = FileForm(algorithm, pair.public_key);
  key.private_key = pair.private_key;
  ASSIGN_OR_RETURN(const Secret der, formats::WriteEncryptedPkcs8(key, passphrase));
  return std::string(formats::WritePem("ENCRYPTED PRIVATE KEY", der));
}

}  // namespace curvet
