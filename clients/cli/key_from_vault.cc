// curvet key import-vault. It only reads from Vault.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/hex_or_base64.h"
#include "base/vault_types.h"
#include "buffers.h"
#include "clients/native/http.h"
#include "curvet/sha2.h"
#include "key_commands.h"

namespace curvet::cli {
namespace {

using nlohmann::json;

struct VaultOptions {
  std::vector<std::string> names;
  std::string address, mount = "transit", prefix;
  bool exportable = false, without_old_versions = false;
};

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Found as the vault program finds it.
class Vault {
 public:
  Vault(const VaultOptions& options, uint32_t timeout_seconds)
      : http_(AddressOf(options),
              {"", "", "", Variable("VAULT_CACERT"), Variable("VAULT_CLIENT_CERT"),
               Variable("VAULT_CLIENT_KEY"), Variable("VAULT_TLS_SERVER_NAME"), timeout_seconds}),
        mount_(absl::StripPrefix(absl::StripSuffix(options.mount, "/"), "/")) {
    const std::string token = Variable("VAULT_TOKEN"), space = Variable("VAULT_NAMESPACE");
    headers_ = {"x-vault-token: " + (token.empty() ? ReadToken(Variable("HOME") + "/.vault-token")
                                                   : native::ParseToken(token, "VAULT_TOKEN"))};
    if (!space.empty())
      headers_.push_back("x-vault-namespace: " + native::ParseToken(space, "VAULT_NAMESPACE"));
  }

  // The reply's `data`. Its text is never shown, since it may hold a key.
  json Read(const std::string& path) {
    const native::Http::Reply reply = http_.Send("/v1/" + mount_ + "/" + path, headers_);
    const json body = json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
    if (reply.status == 200 && body.contains("data")) return body["data"];
    const bool has_errors = body.contains("errors") && !body["errors"].empty();
    throw Failure("Vault answers " + mount_ + "/" + path + " with status " +
                      std::to_string(reply.status) +
                      (has_errors            ? ": " + body["errors"].dump()
                       : reply.status == 404 ? ": nothing is there"
                                             : ""),
                  "VAULT_REFUSED");
  }

 private:
  static std::string AddressOf(const VaultOptions& options) {
    std::string address = options.address.empty() ? Variable("VAULT_ADDR") : options.address;
    if (!address.starts_with("http")) {
      throw Failure("give --vault-addr, or set VAULT_ADDR, as https://HOST:PORT", "BAD_USAGE");
    }
    return address;
  }

  native::Http http_;
  const std::string mount_;
  std::vector<std::string> headers_;
};

const VaultType& MovableTypeOf(const json& key) {
  const VaultType* type = VaultTypeNamed(key.value("type", ""));
  if (type == nullptr) throw Failure("curvet has no keys of the type " + key.value("type", ""));
  if (key.value("derived", false)) throw Failure("it is a derived key, and curvet has none");
  if (!key.value("exportable", false)) {
    throw Failure(
        "it is not exportable; set exportable=true in its config in Vault, which cannot be undone");
  }
  return *type;
}

v1::ImportKeyVersionsRequest RequestFor(Vault& vault, const std::string& name, const json& key) {
  const VaultType& type = MovableTypeOf(key);
  const json secrets =
      vault.Read("export/" + std::string(type.export_type) + "/" + name).at("keys");
  const json macs =
      type.type == "hmac" ? secrets : vault.Read("export/hmac-key/" + name).at("keys");
  std::map<uint32_t, v1::ImportedVersion> versions;
  for (const auto& [text, secret] : secrets.items()) {
    uint32_t number = 0;
    if (!absl::SimpleAtoi(text, &number)) throw Failure("Vault names a version that is no number");
    v1::ImportedVersion& version = versions[number];
    version.set_version(number);
    if (type.type != "hmac") version.set_private_key(secret.get<std::string>());
    // Some keys that were imported into Vault have none, and so have made no HMAC.
    const std::string mac = macs.at(text);
    if (!mac.empty()) version.set_mac_key(DecodeBase64(mac).value_or("?"));
    const json::json_pointer chain("/keys/" + text + "/certificate_chain");
    if (key.contains(chain)) version.set_certificate_chain(key[chain].get<std::string>());
  }
  v1::ImportKeyVersionsRequest request;
  request.set_algorithm(std::string(type.algorithm));
  for (auto& [number, version] : versions) *request.add_versions() = std::move(version);
  return request;
}

// What the key did in Vault, and does not do here.
std::string NotesOn(const json& key) {
  std::string notes;
  const int oldest = key.value("min_decryption_version", 1);
  if (key.value("min_encryption_version", 0) > oldest) {
    notes += "  min_encryption_version is not kept: a caller may name an earlier version\n";
  }
  if (const int64_t period = key.value("auto_rotate_period", int64_t{0}); period != 0) {
    notes +=
        "  its schedule is not kept; once Vault is out of use, run `curvet key schedule NAME " +
        std::to_string(period) + "s`\n";
  }
  if (key.value("type", "").starts_with("rsa-")) {
    notes += "  it only signs here: decrypt any RSA ciphertexts in Vault\n";
  }
  return notes;
}

v1::Key Move(const Context& context, const VaultOptions& options, Vault& vault,
             const std::string& name) {
  if (name.empty() || name.find_first_of("/?#% ") != std::string::npos) {
    throw Failure("no key in Vault has such a name");
  }
  const json key = vault.Read("keys/" + name);
  if (!options.without_old_versions &&
      key.value("min_decryption_version", 1) > std::max(key.value("min_available_version", 1), 1)) {
    throw Failure(
        "Vault exports no version below its min_decryption_version, and none can be added later; "
        "lower that, or give --without-old-versions");
  }
  v1::ImportKeyVersionsRequest request = RequestFor(vault, name, key);
  request.set_name(options.prefix + name);
  request.set_exportable(options.exportable);
  // So that the command can be run again.
  const std::string identity = request.name() + "\n" + std::to_string(request.versions_size()) +
                               "\n" + key.at("latest_version").dump() +
                               (options.exportable ? "+" : "");
  Wiped<CURVET_SHA256_SIZE> id;
  curvet_sha256(id.data(), BytesOf(identity), identity.size());
  request.set_request_id("vault-" + absl::BytesToHexString(id.ToString()));
  v1::Key moved =
      context.client.Call<v1::ImportKeyVersionsResponse>("KeyService/ImportKeyVersions", request)
          .key();
  if (moved.has_destroy_time()) throw Failure("a deleted key has that name until it is destroyed");
  const std::string lines = Harmless(moved.name() + ": " + moved.algorithm() + ", versions " +
                                     std::to_string(request.versions(0).version()) + " to " +
                                     std::to_string(moved.version()) + "\n" + NotesOn(key));
  std::fputs(lines.c_str(), context.json ? stderr : stdout);
  std::fflush(stdout);
  return moved;
}

Exit MoveAll(const Context& context, const VaultOptions& options) {
  Vault vault(options, context.client.options().timeout_seconds);
  std::vector<std::string> names = options.names, left;
  if (names.empty())
    names = vault.Read("keys?list=true").at("keys").get<std::vector<std::string>>();
  v1::ListKeysResponse moved;
  for (const std::string& name : names) {
    try {
      *moved.add_keys() = Move(context, options, vault, name);
    } catch (const Failure& failure) {
      if (failure.transient || failure.reason == "UNAVAILABLE" || failure.reason == "TIMEOUT")
        throw;
      left.push_back(name + ": " + failure.what());
      if (failure.reason == "KEY_EXISTS")
        left.back() += "; it may be another key, or lack Vault's later versions";
    }
  }
  if (!left.empty()) {
    throw Failure(std::to_string(left.size()) + " of " + std::to_string(names.size()) +
                      " keys were not copied:\n  " + absl::StrJoin(left, "\n  "),
                  "KEYS_NOT_COPIED");
  }
  Print(context, moved, "");
  return Exit::kOk;
}

}  // namespace

void AddVaultImportCommand(Command& key) {
  auto options = std::make_shared<VaultOptions>();
  key.Add("import-vault", "Copy exportable keys from a running Vault, with all their versions")
      .Repeated("NAME", options->names, "The keys; by default all")
      .Optional("--vault-addr", options->address,
                "By default VAULT_ADDR. The token is VAULT_TOKEN, or ~/.vault-token")
      .Optional("--mount", options->mount, "Where Transit is mounted")
      .Optional("--prefix", options->prefix, "Goes before each name here")
      .Flag("--without-old-versions", options->without_old_versions,
            "Leave those below a key's min_decryption_version behind")
      .Flag("--exportable", options->exportable, "Let the keys be exported from here too")
      .Run([options](const Context& context) { return MoveAll(context, *options); });
}

}  // namespace curvet::cli
