// curvet key
#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "client.h"
#include "curvet/v1/key.pb.h"
#include "io.h"

namespace curvet::cli {
namespace {

struct Options {
  std::string name;
  std::string algorithm;
  std::string file = "-";
};

std::string Describe(const v1::Key& key) {
  return "name:        " + key.name() + "\nalgorithm:   " + key.algorithm() +
         "\nversion:     " + std::to_string(key.version()) +
         "\nstate:       " + (key.disabled() ? "disabled" : "enabled") +
         "\ncreated:     " + google::protobuf::util::TimeUtil::ToString(key.create_time()) +
         "\npublic key:  " + Encode(key.public_key(), "base64");
}

template <class Response, class Request>
Exit CallAndShow(const Context& context, const std::string& method, const Request& request) {
  auto response = context.client.Call<Response>("KeyService/" + method, request);
  Print(context, response, Describe(response.key()));
  return Exit::kOk;
}

// A command that takes a key's name and nothing else.
template <class Request, class Response>
void AddByName(Command command, const std::string& method) {
  auto name = std::make_shared<std::string>();
  command.Required("NAME", *name, "The key's name").Run([name, method](const Context& context) {
    Request request;
    request.set_name(*name);
    return CallAndShow<Response>(context, method, request);
  });
}

Exit Create(const Context& context, const Options& options) {
  v1::CreateKeyRequest request;
  request.set_name(options.name);
  request.set_algorithm(options.algorithm.empty() ? "ed25519" : options.algorithm);
  return CallAndShow<v1::CreateKeyResponse>(context, "CreateKey", request);
}

Exit Import(const Context& context, const Options& options) {
  v1::ImportKeyRequest request;
  request.set_name(options.name);
  request.set_algorithm(options.algorithm);
  request.set_private_key(ReadInput(options.file));
  return CallAndShow<v1::ImportKeyResponse>(context, "ImportKey", request);
}

Exit List(const Context& context) {
  v1::ListKeysRequest request;
  v1::ListKeysResponse all;
  do {
    auto page = context.client.Call<v1::ListKeysResponse>("KeyService/ListKeys", request);
    all.mutable_keys()->MergeFrom(page.keys());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());

  size_t width = 0;
  for (const v1::Key& key : all.keys()) width = std::max(width, key.name().size());
  std::string table;
  for (const v1::Key& key : all.keys()) {
    table += key.name() + std::string(width + 2 - key.name().size(), ' ') + key.algorithm() +
             "  v" + std::to_string(key.version()) + (key.disabled() ? "  disabled\n" : "\n");
  }
  Print(context, all, table);
  return Exit::kOk;
}

}  // namespace

void AddKeyCommands(Command& root) {
  auto options = std::make_shared<Options>();
  Command key = root.Group("key", "Manage keys");
  key.Add("create", "Make a key on the server")
      .Required("NAME", options->name, "The key's name")
      .Optional("--algorithm,-a", options->algorithm,
                "Such as curve9767-schnorr; by default ed25519")
      .Run([options](const Context& context) { return Create(context, *options); });
  key.Add("import", "Store a private key that you have")
      .Required("NAME", options->name, "The key's name")
      .Optional("FILE", options->file, "The private key")
      .Required("--algorithm,-a", options->algorithm, "Such as ed25519 or curve9767-schnorr")
      .Run([options](const Context& context) { return Import(context, *options); });
  key.Add("list", "List the keys").Run(List);
  AddByName<v1::GetKeyRequest, v1::GetKeyResponse>(key.Add("show", "Show a key's public part"),
                                                   "GetKey");
  AddByName<v1::RotateKeyRequest, v1::RotateKeyResponse>(
      key.Add("rotate", "Add a version, which signs from now on"), "RotateKey");
  AddByName<v1::DisableKeyRequest, v1::DisableKeyResponse>(
      key.Add("disable", "Stop a key from signing and verifying"), "DisableKey");
  AddByName<v1::EnableKeyRequest, v1::EnableKeyResponse>(key.Add("enable", "Undo disable"),
                                                         "EnableKey");
}

}  // namespace curvet::cli
