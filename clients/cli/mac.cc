// curvet mac
#include "curvet/v1/mac.pb.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

struct MacOptions {
  std::string file = "-", out = "-", encoding = "base64";
  std::string key, hash, mac, mac_file;
  uint32_t key_version = 0;
};

template <class Request>
Request MacRequestFor(const MacOptions& options) {
  Request request;
  request.set_key(options.key);
  request.set_key_version(options.key_version);
  request.set_hash(options.hash);
  request.set_message(ReadInput(options.file));
  return request;
}

Exit ComputeMac(const Context& context, const MacOptions& options) {
  RefuseToOverwrite(options.file, options.out);
  auto response = context.client.Call<v1::ComputeMacResponse>(
      "MacService/ComputeMac", MacRequestFor<v1::ComputeMacRequest>(options));
  WriteValue(context, response, options.out, Encode(response.mac(), options.encoding));
  return Exit::kOk;
}

Exit VerifyMac(const Context& context, const MacOptions& options) {
  const std::string mac = ReadValue("--mac", options.mac, options.mac_file);
  auto request = MacRequestFor<v1::VerifyMacRequest>(options);
  const size_t size = options.hash == "sha512" ? 64 : options.hash == "sha384" ? 48 : 32;
  if (mac.size() != size) {
    throw Failure("the MAC must have " + std::to_string(size) +
                      " bytes, unless --hash names another; "
                      "from one of Vault's, remove the vault:vN:",
                  "BAD_INPUT", /*refuted=*/true);
  }
  request.set_mac(mac);
  auto response = context.client.Call<v1::VerifyMacResponse>("MacService/VerifyMac", request);
  return PrintVerdict(context, response, response.valid(), "MAC_MISMATCH");
}

}  // namespace

void AddMacCommand(Command& root) {
  auto options = std::make_shared<MacOptions>();
  Command mac = root.Group("mac", "Compute and check HMACs");
  const auto add = [&](const char* name, const char* help, const char* version, auto action) {
    Command command = mac.Add(name, help);
    command.Optional("FILE", options->file, "The message")
        .Required("--key,-k", options->key, "The key's name")
        .Optional("--key-version", options->key_version, version)
        .Choice("--hash", options->hash, {"sha256", "sha384", "sha512"}, "By default sha256")
        .Run([options, action](const Context& context) { return action(context, *options); });
    return command;
  };
  add("compute", "Compute a file's HMAC", "0 is the current one", ComputeMac)
      .Optional("--out,-o", options->out, "Where the result goes")
      .Choice("--encoding", options->encoding, {"base64", "hex", "raw"}, "How it is written");
  add("verify", "Check a file's HMAC; exit 1 if it does not verify", "0 is any enabled one",
      VerifyMac)
      .Optional("--mac-file", options->mac_file, "The MAC: base64, hex or raw")
      .Optional("--mac", options->mac, "The MAC itself: base64 or hex");
}

}  // namespace curvet::cli
