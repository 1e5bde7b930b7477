// curvet key
#include "curvet/v1/key.pb.h"
#include "io.h"
#include "key_commands.h"
#include "listing.h"
#include "native.h"

namespace curvet::cli {
namespace {

struct KeyOptions {
  std::string name;
  std::string request_id;
  std::string algorithm;
  bool exportable = false;
};

Exit Create(const Context& context, const KeyOptions& options) {
  v1::CreateKeyRequest request;
  request.set_name(options.name);
  request.set_request_id(options.request_id);
  request.set_algorithm(options.algorithm.empty() ? "ed25519" : options.algorithm);
  request.set_exportable(options.exportable);
  return CallAndShow<v1::CreateKeyResponse>(context, "CreateKey", request);
}

Exit ListKeys(const Context& context) {
  auto all = AllPages<v1::ListKeysResponse>(context, "KeyService/ListKeys", v1::ListKeysRequest());
  std::vector<std::vector<std::string>> rows;
  for (const v1::Key& key : all.keys()) {
    const std::string state = StateOf(key);
    rows.push_back({key.name(), key.algorithm(), "v" + std::to_string(key.version()),
                    state == "enabled" ? "" : state});
  }
  Print(context, all, Table(rows));
  return Exit::kOk;
}

}  // namespace

void AddKeyCommands(Command& root) {
  auto options = std::make_shared<KeyOptions>();
  Command key = root.Group("key", "Manage keys");
  key.Add("create", "Make a key on the server")
      .Required("NAME", options->name, "The key's name")
      .Optional("--algorithm,-a", options->algorithm,
                "Such as curve9767-schnorr; by default ed25519")
      .Flag("--exportable", options->exportable, "Let the private key be exported, encrypted")
      .Optional("--request-id", options->request_id, "Makes the command safe to repeat")
      .Run([options](const Context& context) { return Create(context, *options); });
  AddKeyFileCommands(key);
  AddVaultImportCommand(key);
  key.Add("list", "List the keys").Run(ListKeys);
  AddByName<v1::GetKeyRequest, v1::GetKeyResponse>(key.Add("show", "Show a key's public part"),
                                                   "GetKey");
  AddKeyUsesCommand(key);
  AddKeyLifeCycleCommands(key);
  AddKeyCertificateCommands(key);
}

}  // namespace curvet::cli
