// transit/encrypt, transit/decrypt, transit/rewrap and transit/datakey
#include "faces/vault/handlers.h"
#include "keys/encryption/encryptions.h"

namespace curvet::vault {
namespace {

absl::StatusOr<Json> CiphertextResult(absl::StatusOr<Ciphertext> ciphertext) {
  RETURN_IF_ERROR(ciphertext.status());
  Json result;
  result["ciphertext"] = std::move(ciphertext->text);
  result["key_version"] = ciphertext->key_version;
  return result;
}

// The key's name, once the call's own options have passed.
absl::StatusOr<std::string_view> CheckCall(const Call& call, Options::Names honoured) {
  RETURN_IF_ERROR(call.options.Only(honoured));
  if (call.options.batch() && !call.options.Text("associated_data").empty()) {
    return NotHonoured("associated_data beside batch_input", "give it in each item");
  }
  return call.KeyName(0, 0);
}

absl::StatusOr<KeyRef> KeyFor(const Call& call, std::string_view name, const Options& item) {
  ASSIGN_OR_RETURN(const uint32_t usual, call.options.Number("key_version"));
  ASSIGN_OR_RETURN(const uint32_t version, item.Number("key_version", usual));
  return KeyRef{name, version};
}

}  // namespace

Reply Encrypt(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name,
                   CheckCall(call, {"plaintext", "associated_data", "key_version", "batch_input",
                                    "partial_failure_response_code", "type"}));
  if (call.options.Text("type", "aes256-gcm96") != "aes256-gcm96") {
    return NotHonoured("that type", "it encrypts with aes256-gcm96");
  }
  const auto encrypt = [&](const Options& item) -> absl::StatusOr<Json> {
    if (!item.Has("plaintext")) return InvalidField("plaintext", "is required; it may be empty");
    ASSIGN_OR_RETURN(const std::string plaintext, item.Bytes("plaintext"));
    ASSIGN_OR_RETURN(const std::string associated, item.Bytes("associated_data"));
    ASSIGN_OR_RETURN(const KeyRef key, KeyFor(call, name, item));
    const auto attempt = [&] {
      return CiphertextResult(
          call.parts.encryptions.Encrypt(call.caller, key, plaintext, associated));
    };
    absl::StatusOr<Json> result = attempt();
    // As in Vault, a token that may create keys makes one by encrypting with it.
    if (ReasonOf(result.status()) != "KEY_NOT_FOUND" || !call.caller.HasAction("keys.create")) {
      return result;
    }
    const absl::Status made = call.parts.manager
                                  .Create(call.caller, name, "aes256-gcm", "",
                                          /*exportable=*/false, /*with_mac_keys=*/true)
                                  .status();
    if (!absl::IsAlreadyExists(made)) RETURN_IF_ERROR(made);
    return attempt();
  };
  return AnswerItems(
      call, {{"plaintext", "associated_data", "key_version", "reference"}, nullptr, true}, encrypt);
}

Reply Decrypt(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name,
                   CheckCall(call, {"ciphertext", "associated_data", "batch_input",
                                    "partial_failure_response_code"}));
  const auto decrypt = [&](const Options& item) -> absl::StatusOr<Json> {
    ASSIGN_OR_RETURN(const std::string associated, item.Bytes("associated_data"));
    ASSIGN_OR_RETURN(
        const Plaintext plaintext,
        call.parts.encryptions.Decrypt(call.caller, name, item.Text("ciphertext"), associated));
    return Json{{"plaintext", Base64(plaintext.bytes)}};
  };
  static const Json blank = {{"plaintext", ""}};
  return AnswerItems(call, {{"ciphertext", "associated_data", "reference"}, &blank, true}, decrypt);
}

Reply Rewrap(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name, CheckCall(call, {"ciphertext", "associated_data",
                                                                 "key_version", "batch_input"}));
  const auto rewrap = [&](const Options& item) -> absl::StatusOr<Json> {
    ASSIGN_OR_RETURN(const std::string associated, item.Bytes("associated_data"));
    ASSIGN_OR_RETURN(const KeyRef key, KeyFor(call, name, item));
    return CiphertextResult(
        call.parts.encryptions.Rewrap(call.caller, key, item.Text("ciphertext"), associated));
  };
  return AnswerItems(call, {{"ciphertext", "associated_data", "key_version", "reference"}}, rewrap);
}

Reply MakeDataKey(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name, call.KeyName(1, 0));
  if (call.path[0] != "plaintext" && call.path[0] != "wrapped") {
    return InvalidField("path", "must be datakey/plaintext/NAME or datakey/wrapped/NAME");
  }
  RETURN_IF_ERROR(call.options.Only({"bits", "key_version", "associated_data"}));
  ASSIGN_OR_RETURN(const uint32_t bits, call.options.Number("bits", 256));
  ASSIGN_OR_RETURN(const std::string associated, call.options.Bytes("associated_data"));
  ASSIGN_OR_RETURN(const KeyRef ref, KeyFor(call, name, call.options));
  ASSIGN_OR_RETURN(const DataKey key,
                   call.parts.encryptions.MakeDataKey(call.caller, ref, bits, associated));
  Json data = *CiphertextResult(key.ciphertext);
  if (call.path[0] == "plaintext") data["plaintext"] = Base64(key.plaintext);
  return Wrapped(data);
}

}  // namespace curvet::vault
