// transit/sign, transit/verify and transit/hmac
#include "base/vault_types.h"
#include "crypto/algorithms/sha2.h"
#include "crypto/formats/versioned.h"
#include "faces/vault/handlers.h"
#include "keys/mac/macs.h"
#include "keys/signing/purposes.h"
#include "keys/signing/signatures.h"

namespace curvet::vault {
namespace {

using formats::Digits;

// SHA-256 unless the path or an option names another, whatever the key.
absl::StatusOr<size_t> HashSizeOf(const Call& call) {
  std::string_view name = call.Segment(1);
  for (const char* option : {"hash_algorithm", "algorithm"}) {
    if (name.empty()) name = call.options.Text(option);
    if (call.options.Text(option, name) != name) return InvalidField(option, "names a second hash");
  }
  if (name.empty()) name = "sha2-256";
  const size_t size =
      name.starts_with("sha2-") ? Sha2SizeNamed(std::string("sha").append(name.substr(5))) : 0;
  if (IsSha2Size(size)) return size;
  return NotHonoured("that hash_algorithm", "it has sha2-256, sha2-384 and sha2-512");
}

absl::Status SetPadding(SignatureInput& input, const Options& options) {
  const std::string_view padding = options.Text("signature_algorithm", "pss");
  if (padding != "pss" && padding != "pkcs1v15") {
    return InvalidField("signature_algorithm", "must be pss or pkcs1v15");
  }
  input.padding = padding == "pss" ? RsaPadding::kPss : RsaPadding::kPkcs1;
  // Vault also takes the numbers by which Go knows these two.
  const std::string_view salt = options.Text("salt_length", "auto");
  if (input.padding != RsaPadding::kPss) return absl::OkStatus();
  if (salt == "hash" || salt == "-1") {
    input.pss_salt_size = input.hash_size;
  } else if (salt == "auto" || salt == "0") {
    input.pss_salt_size = kAnySalt;
  } else {
    ASSIGN_OR_RETURN(input.pss_salt_size, options.Number("salt_length"));
  }
  return absl::OkStatus();
}

struct SignatureForm {
  SignatureInput input;  // but for its bytes
  Digits digits;
  bool is_ecdsa;
};

// As in Vault, the options of RSA mean nothing for another key. cosign sends them for every key.
absl::StatusOr<SignatureForm> FormFor(const Call& call, std::string_view name) {
  ASSIGN_OR_RETURN(const auto key, call.parts.keys.Use<Signing>(call.caller, {name}));
  const Algorithm& algorithm = key.algorithm();
  if (VaultTypeOf(algorithm.name()) == nullptr) return WrongPurpose(algorithm, "Vault's API");
  const std::string_view marshaling = call.options.Text("marshaling_algorithm", "asn1");
  const bool is_jws = marshaling == "jws";
  if (!is_jws && marshaling != "asn1") {
    return InvalidField("marshaling_algorithm", "must be asn1 or jws");
  }
  ASSIGN_OR_RETURN(const std::optional<bool> prehashed, call.options.Flag("prehashed"));
  SignatureInput input{.bytes = {},
                       .is_digest = prehashed == true,
                       .format = is_jws ? SignatureFormat::kJws : SignatureFormat::kDefault};
  ASSIGN_OR_RETURN(input.hash_size, HashSizeOf(call));
  if (algorithm.key_type() == KeyType::kEd25519) {
    if (input.is_digest || input.hash_size != CURVET_SHA256_SIZE) {
      return NotHonoured("prehashed or hash_algorithm with ed25519", "it signs the input itself");
    }
    input.hash_size = 0;
  }
  if (algorithm.key_type() == KeyType::kRsa) RETURN_IF_ERROR(SetPadding(input, call.options));
  return SignatureForm{input, is_jws ? Digits::kUrlSafe : Digits::kStandard,
                       IsEcdsa(algorithm.key_type())};
}

// Vault takes a lone call without one for an empty message. Such a call is a mistake.
absl::StatusOr<std::string> InputOf(const Options& item) {
  if (!item.Has("input")) return InvalidField("input", "is required; it may be empty");
  return item.Bytes("input");
}

absl::StatusOr<formats::Versioned> VersionedIn(const Options& item, const char* name,
                                               Digits digits) {
  std::optional<formats::Versioned> value = formats::ReadVersioned(item.Text(name), digits);
  if (!value) return InvalidField(name, "must have the form vault:vN:BASE64");
  return *std::move(value);
}

absl::StatusOr<bool> SignatureHolds(const Call& call, std::string_view name, const Options& item,
                                    std::string_view message) {
  ASSIGN_OR_RETURN(SignatureForm form, FormFor(call, name));
  ASSIGN_OR_RETURN(const auto signature, VersionedIn(item, "signature", form.digits));
  form.input.bytes = message;
  const SignatureClaim claim{{name, signature.version, form.input}, signature.bytes};
  ASSIGN_OR_RETURN(const Verification result,
                   std::move(call.parts.signatures.Verify(call.caller, {&claim, 1}).front()));
  if (form.is_ecdsa && result.verdict == Verdict::kMalformedSignature) {
    return InvalidField("signature", "is not in the form that marshaling_algorithm names");
  }
  return result.verdict == Verdict::kValid;
}

absl::StatusOr<bool> HmacHolds(const Call& call, std::string_view name, const Options& item,
                               std::string_view message) {
  ASSIGN_OR_RETURN(const size_t hash_size, HashSizeOf(call));
  ASSIGN_OR_RETURN(const std::optional<bool> prehashed, call.options.Flag("prehashed"));
  if (prehashed == true) return NotHonoured("prehashed with hmac");
  ASSIGN_OR_RETURN(const auto mac, VersionedIn(item, "hmac", Digits::kStandard));
  ASSIGN_OR_RETURN(
      const uint32_t version,
      call.parts.macs.Verify(call.caller, {{name, mac.version}, message, hash_size}, mac.bytes));
  return version != 0;
}

}  // namespace

Reply Sign(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name, call.KeyName(0, 1));
  RETURN_IF_ERROR(call.options.Only({"input", "batch_input", "key_version", "hash_algorithm",
                                     "algorithm", "prehashed", "signature_algorithm",
                                     "marshaling_algorithm", "salt_length"}));
  ASSIGN_OR_RETURN(const uint32_t version, call.options.Number("key_version"));
  ASSIGN_OR_RETURN(const SignatureForm form, FormFor(call, name));
  const auto sign = [&](const Options& item) -> absl::StatusOr<Json> {
    ASSIGN_OR_RETURN(const std::string message, InputOf(item));
    KeyUse use{name, version, form.input};
    use.input->bytes = message;
    ASSIGN_OR_RETURN(auto signatures, call.parts.signatures.Sign(call.caller, {&use, 1}));
    ASSIGN_OR_RETURN(const Signature made, std::move(signatures.front()));
    Json result;
    result["signature"] = formats::WriteVersioned(made.key_version, made.bytes, form.digits);
    result["key_version"] = made.key_version;
    return result;
  };
  static const Json blank = {{"key_version", 0}};
  return AnswerItems(call, {{"input", "reference"}, &blank}, sign);
}

Reply Verify(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name, call.KeyName(0, 1));
  RETURN_IF_ERROR(call.options.Only({"input", "signature", "hmac", "batch_input", "hash_algorithm",
                                     "algorithm", "prehashed", "signature_algorithm",
                                     "marshaling_algorithm", "salt_length"}));
  const auto verify = [&](const Options& item) -> absl::StatusOr<Json> {
    const bool is_hmac = !item.Text("hmac").empty();
    if (is_hmac != item.Text("signature").empty()) {
      return InvalidField("signature", "or hmac is required, and not both");
    }
    ASSIGN_OR_RETURN(const std::string message, InputOf(item));
    ASSIGN_OR_RETURN(const bool valid,
                     (is_hmac ? HmacHolds : SignatureHolds)(call, name, item, message));
    return Json{{"valid", valid}};
  };
  static const Json blank = {{"valid", false}};
  return AnswerItems(call, {{"input", "signature", "hmac", "reference"}, &blank}, verify);
}

Reply ComputeHmac(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name, call.KeyName(0, 1));
  RETURN_IF_ERROR(call.options.Only({"input", "batch_input", "key_version", "algorithm"}));
  ASSIGN_OR_RETURN(const uint32_t version, call.options.Number("key_version"));
  ASSIGN_OR_RETURN(const size_t hash_size, HashSizeOf(call));
  const auto compute = [&](const Options& item) -> absl::StatusOr<Json> {
    ASSIGN_OR_RETURN(const std::string message, InputOf(item));
    ASSIGN_OR_RETURN(const Mac mac,
                     call.parts.macs.Compute(call.caller, {{name, version}, message, hash_size}));
    // A MAC may serve as a key, so it is encoded in constant time.
    return Json{{"hmac", formats::WriteVersioned(mac.key_version, "") + Base64(mac.bytes)}};
  };
  static const Json blank = {{"valid", false}};
  return AnswerItems(call, {{"input", "reference"}, &blank}, compute);
}

}  // namespace curvet::vault
