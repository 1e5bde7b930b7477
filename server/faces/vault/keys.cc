// transit/keys and transit/export
#include "base/quantity.h"
#include "base/turn.h"
#include "base/vault_types.h"
#include "crypto/algorithms/symmetric.h"
#include "crypto/formats/pem.h"
#include "faces/vault/handlers.h"
#include "keys/key_checks.h"
#include "keys/key_manager.h"

namespace curvet::vault {
namespace {

// What Vault would call the key, or else what we do.
VaultType TypeOf(std::string_view algorithm) {
  const VaultType* type = VaultTypeOf(algorithm);
  return type != nullptr ? *type : VaultType{algorithm, algorithm, algorithm, ""};
}

// To Vault's clients a deleted key is gone.
absl::StatusOr<KeyInfo> GetKey(const Call& call, std::string_view name) {
  ASSIGN_OR_RETURN(KeyInfo key, call.parts.manager.Get(call.caller, name, 0));
  if (key.destroy_time == store::kNever) return key;
  return Error(absl::StatusCode::kNotFound, "KEY_NOT_FOUND",
               "the key is deleted; `curvet key undelete` can still undo that");
}

// Those that are enabled. Vault has no published version, so that one is left out.
absl::StatusOr<std::vector<VersionInfo>> VersionsOf(const Call& call, const KeyInfo& key) {
  if (key.current_version > 100) RETURN_IF_ERROR(BeforeLongWork());
  ASSIGN_OR_RETURN(auto versions,
                   call.parts.manager.ListVersions(call.caller, key.name, 0, INT32_MAX));
  std::erase_if(versions, [&](const VersionInfo& version) {
    return !version.enabled || version.version > key.current_version;
  });
  if (versions.empty()) return KeyReplaced();
  return versions;
}

std::string PublicKeyText(const VaultType& type, std::string_view public_key) {
  const bool is_der = type.type.starts_with("rsa-") || type.type.starts_with("ecdsa-");
  return is_der ? std::string(formats::WritePem("PUBLIC KEY", public_key)) : Base64(public_key);
}

Reply Described(const Call& call, const KeyInfo& key) {
  if (!call.caller.HasAction("keys.read")) return HttpResponse{204};
  ASSIGN_OR_RETURN(const std::vector<VersionInfo> versions, VersionsOf(call, key));
  const VaultType type = TypeOf(key.algorithm);
  const bool encrypts = type.export_type == "encryption-key";
  Json data = {{"name", key.name},
               {"type", type.type},
               {"latest_version", key.current_version},
               {"min_decryption_version", versions.front().version},
               {"min_encryption_version", 0},
               {"min_available_version", 0},
               {"auto_rotate_period", absl::ToInt64Seconds(key.rotation_period)},
               {"deletion_allowed", key.deletion_allowed},
               {"exportable", key.exportable},
               {"imported_key", versions.front().imported},
               {"allow_plaintext_backup", false},
               {"derived", false},
               {"supports_derivation", false},
               {"supports_encryption", encrypts},
               {"supports_decryption", encrypts},
               {"supports_signing", type.export_type == "signing-key"}};
  if (type.export_type == "hmac-key") return Wrapped(data);
  for (const VersionInfo& version : versions) {
    data["keys"][std::to_string(version.version)] =
        encrypts ? Json(absl::ToUnixSeconds(version.create_time))
                 : Json{{"name", type.name},
                        {"public_key", PublicKeyText(type, version.public_key)},
                        {"certificate_chain", version.certificate_chain},
                        {"creation_time", Rfc3339(version.create_time)}};
  }
  return Wrapped(data);
}

// Absent if the option is. Zero ends a schedule.
absl::StatusOr<std::optional<absl::Duration>> PeriodOf(const Call& call) {
  const std::string text(call.options.Text("auto_rotate_period"));
  if (text.empty()) return std::optional<absl::Duration>();
  absl::Duration period = absl::Seconds(ParseSeconds(text));
  if ((period == absl::ZeroDuration() && !absl::ParseDuration(text, &period)) ||
      period > absl::Hours(24 * 36'525) || period != absl::Trunc(period, absl::Seconds(1))) {
    return InvalidField("auto_rotate_period", "must be a duration such as 720h, up to 100 years");
  }
  RETURN_IF_ERROR(call.parts.manager.CheckPeriod(period));
  return std::optional(period);
}

// Vault answers for a key that exists as if it had made it, so a retry is safe.
Reply CreateKey(const Call& call, std::string_view name) {
  const Options& options = call.options;
  RETURN_IF_ERROR(call.caller.CheckPermission("keys.create"));
  RETURN_IF_ERROR(options.Only({"type", "exportable", "auto_rotate_period", "key_size"}));
  const VaultType* type = VaultTypeNamed(options.Text("type", "aes256-gcm96"));
  if (type == nullptr) {
    return NotHonoured("that type",
                       "it has aes256-gcm96, hmac, ed25519, ecdsa-p256, ecdsa-p384, rsa-2048, "
                       "rsa-3072 and rsa-4096");
  }
  ASSIGN_OR_RETURN(const uint32_t size, options.Number("key_size"));
  if (size != 0 && (size != kSymmetricKeySize || type->type != "hmac")) {
    return NotHonoured("that key_size", "a new hmac key has 32 bytes");
  }
  ASSIGN_OR_RETURN(const std::optional<bool> exportable, options.Flag("exportable"));
  ASSIGN_OR_RETURN(const auto asked, PeriodOf(call));
  const absl::Duration period = asked.value_or(absl::ZeroDuration());
  if (period != absl::ZeroDuration()) RETURN_IF_ERROR(call.caller.CheckPermission("keys.rotate"));

  KeyManager& manager = call.parts.manager;
  absl::Status made = manager
                          .Create(call.caller, name, type->algorithm, "", exportable == true,
                                  /*with_mac_keys=*/true)
                          .status();
  if (!absl::IsAlreadyExists(made)) RETURN_IF_ERROR(made);
  ASSIGN_OR_RETURN(KeyInfo key, manager.Get(call.caller, name, 0));
  if (key.destroy_time != store::kNever) return made;
  if (TypeOf(key.algorithm).type != options.Text("type", TypeOf(key.algorithm).type) ||
      key.exportable != exportable.value_or(key.exportable) ||
      (!made.ok() && key.rotation_period != asked.value_or(key.rotation_period))) {
    return Error(made.code(), "KEY_EXISTS",
                 "a key of that name differs in type, exportable or auto_rotate_period");
  }
  if (period != absl::ZeroDuration()) {
    ASSIGN_OR_RETURN(key, manager.Schedule(call.caller, name, period));
  }
  return Described(call, key);
}

// Each option needs the action that the same change needs in our own API.
Reply ConfigureKey(const Call& call, std::string_view name) {
  const auto& [parts, workloads, host, caller, request, path, options] = call;
  RETURN_IF_ERROR(options.Only(
      {"deletion_allowed", "min_decryption_version", "auto_rotate_period", "exportable"}));
  KeyChanges changes;
  ASSIGN_OR_RETURN(changes.deletion_allowed, options.Flag("deletion_allowed"));
  ASSIGN_OR_RETURN(const uint32_t oldest, options.Number("min_decryption_version"));
  ASSIGN_OR_RETURN(const std::optional<bool> exportable, options.Flag("exportable"));
  ASSIGN_OR_RETURN(const auto period, PeriodOf(call));
  if (oldest != 0) changes.oldest_version = oldest;

  if (changes.deletion_allowed) RETURN_IF_ERROR(caller.CheckPermission("keys.delete"));
  if (period) RETURN_IF_ERROR(caller.CheckPermission("keys.rotate"));
  if (changes.oldest_version && !caller.HasAction("keys.enable")) {
    RETURN_IF_ERROR(caller.CheckPermission("keys.disable"));
  }
  if (!changes.deletion_allowed && !period && !changes.oldest_version) {
    RETURN_IF_ERROR(caller.CheckPermission("keys.read"));
  }
  ASSIGN_OR_RETURN(KeyInfo key, GetKey(call, name));
  if (key.exportable != exportable.value_or(key.exportable)) {
    return NotHonoured("a change of exportable", "it is fixed when a key is made");
  }
  if (period && !key.enabled && *period != absl::ZeroDuration()) {
    return parts.manager.Schedule(caller, name, *period).status();  // which says why not
  }
  ASSIGN_OR_RETURN(key, parts.manager.Configure(caller, name, changes));
  if (period) {
    ASSIGN_OR_RETURN(key, parts.manager.Schedule(caller, name, *period));
  }
  return Described(call, key);
}

absl::StatusOr<std::string> SecretText(const Algorithm& algorithm, const rows::KeyVersion& version,
                                       std::string_view kind) {
  if (kind == "hmac-key" && !algorithm.is_mac()) return Base64(version.mac_key);
  if (algorithm.key_type() == KeyType::kRsa || IsEcdsa(algorithm.key_type())) {
    ASSIGN_OR_RETURN(const Secret pem,
                     WritePlainPem(algorithm, {version.private_key, version.public_key}));
    return std::string(pem);
  }
  return Base64(Secret(version.private_key).append(version.public_key));
}

Reply Exported(std::string_view name, std::string_view algorithm, const Json& keys) {
  return Wrapped({{"name", name}, {"type", TypeOf(algorithm).type}, {"keys", keys}});
}

Reply ExportPublic(const Call& call, std::string_view name, std::optional<uint32_t> number) {
  RETURN_IF_ERROR(call.caller.CheckPermission("keys.read"));
  ASSIGN_OR_RETURN(const KeyInfo key, GetKey(call, name));
  ASSIGN_OR_RETURN(const std::vector<VersionInfo> versions, VersionsOf(call, key));
  if (number == 0U) number = key.current_version;
  Json keys;
  for (const VersionInfo& version : versions) {
    if (version.public_key.empty() || number.value_or(version.version) != version.version) continue;
    const std::string text = call.path[0] == "public-key"
                                 ? PublicKeyText(TypeOf(key.algorithm), version.public_key)
                                 : version.certificate_chain;
    if (!text.empty()) keys[std::to_string(version.version)] = text;
  }
  if (keys.empty()) return InvalidField("version", "is missing or disabled, or has no such part");
  return Exported(name, key.algorithm, keys);
}

}  // namespace

Reply ListKeys(Call& call) {
  RETURN_IF_ERROR(call.options.Only({"list"}));
  Json names;
  std::string after;
  while (true) {
    RETURN_IF_ERROR(BeforeLongWork());
    ASSIGN_OR_RETURN(const std::vector<KeyInfo> page,
                     call.parts.manager.List(call.caller, after, call.host.limits().page_items));
    if (page.empty()) break;
    for (const KeyInfo& key : page) {
      if (key.destroy_time == store::kNever) names.push_back(key.name);
    }
    after = page.back().name;
  }
  return names.empty() ? Bare({{"errors", Json::array()}}, 404) : Wrapped({{"keys", names}});
}

Reply ReadKey(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name, call.KeyName(0, 0));
  RETURN_IF_ERROR(call.options.Only({}));
  ASSIGN_OR_RETURN(const KeyInfo key, GetKey(call, name));
  return Described(call, key);
}

Reply WriteKey(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name, call.KeyName(0, 1));
  RETURN_IF_ERROR(BeforeLongWork());  // now, or Described could have the change made twice
  if (call.path.size() == 1) return CreateKey(call, name);
  if (call.path[1] == "config") return ConfigureKey(call, name);
  if (call.path[1] != "rotate") return UnsupportedPath();
  RETURN_IF_ERROR(call.caller.CheckPermission("keys.rotate"));
  RETURN_IF_ERROR(call.options.Only({}));
  ASSIGN_OR_RETURN(const KeyInfo key, call.parts.manager.Rotate(call.caller, name, ""));
  return Described(call, key);
}

Reply DeleteKey(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name, call.KeyName(0, 0));
  RETURN_IF_ERROR(call.options.Only({}));
  ASSIGN_OR_RETURN(const KeyInfo key, call.parts.manager.Get(call.caller, name, 0));
  if (!key.deletion_allowed) {
    return Error(absl::StatusCode::kFailedPrecondition, "DELETION_NOT_ALLOWED",
                 "deletion is not allowed for this key; set deletion_allowed in its config");
  }
  RETURN_IF_ERROR(call.parts.manager.SetDeleted(call.caller, name, true).status());
  return HttpResponse{204};
}

Reply ExportKey(Call& call) {
  ASSIGN_OR_RETURN(const std::string_view name, call.KeyName(1, 1));
  RETURN_IF_ERROR(call.options.Only({}));
  const std::string_view kind = call.path[0], named = call.Segment(2);
  std::optional<uint32_t> number;
  if (!named.empty()) {
    number = static_cast<uint32_t>(ParseQuantity(named.substr(named.starts_with('v')), {{"", 1}}));
    if (number == 0U && named != "latest")
      return InvalidField("version", "must be a number, or latest");
  }
  if (kind == "public-key" || kind == "certificate-chain") return ExportPublic(call, name, number);

  RETURN_IF_ERROR(call.caller.CheckPermission("keys.export"));
  RETURN_IF_ERROR(GetKey(call, name).status());
  const auto allows = [&](const rows::Key& key, const Algorithm& algorithm) {
    const bool has_it = kind == "hmac-key" && key.has_mac_keys;
    return has_it || (!kind.empty() && kind == TypeOf(algorithm.name()).export_type)
               ? absl::OkStatus()
               : NotHonoured("that type of export for this key");
  };
  ASSIGN_OR_RETURN(const KeySecrets secrets,
                   call.parts.manager.ExportSecrets(call.caller, name, number, allows));
  Json keys;
  for (const rows::KeyVersion& version : secrets.versions) {
    RETURN_IF_ERROR(CheckStillWanted());
    ASSIGN_OR_RETURN(keys[std::to_string(version.version)],
                     SecretText(*secrets.algorithm, version, kind));
  }
  return Exported(name, secrets.algorithm->name(), keys);
}

}  // namespace curvet::vault
