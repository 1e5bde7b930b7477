// curvet sign, curvet verify
#include <filesystem>
#include <system_error>

#include "client.h"
#include "curvet/v1/signing.pb.h"
#include "failure.h"
#include "io.h"

namespace curvet::cli {
namespace {

struct Options {
  std::string file = "-";
  std::string key;
  uint32_t key_version = 0;
  std::string out = "-", encoding = "base64";
  std::string signature, signature_file;
  std::string algorithm, public_key, public_key_file;
};

Exit Sign(const Context& context, const Options& options) {
  if (std::error_code absent; options.out != "-" && options.file != "-" &&
                              std::filesystem::equivalent(options.file, options.out, absent)) {
    throw Failure("--out names the file to be signed, which would be overwritten", "BAD_USAGE");
  }
  v1::SignRequest request;
  request.set_key(options.key);
  request.set_key_version(options.key_version);
  request.set_message(ReadInput(options.file));
  auto response = context.client.Call<v1::SignResponse>("SigningService/Sign", request);
  WriteValue(context, response, options.out, Encode(response.signature(), options.encoding));
  return Exit::kOk;
}

Exit Verify(const Context& context, const Options& options) {
  bool has_public_key = !(options.algorithm + options.public_key + options.public_key_file).empty();
  if (options.key.empty() != has_public_key) {
    throw Failure("give either --key, or --algorithm and a public key", "BAD_USAGE");
  }
  v1::VerifyRequest request;
  request.set_key(options.key);
  request.set_key_version(options.key_version);
  request.set_algorithm(options.algorithm);
  if (has_public_key) {
    request.set_public_key(ReadValue("--public-key", options.public_key, options.public_key_file));
  }
  request.set_signature(ReadValue("--signature", options.signature, options.signature_file));
  request.set_message(ReadInput(options.file));
  auto response = context.client.Call<v1::VerifyResponse>("SigningService/Verify", request);
  return PrintVerdict(context, response, response.valid(), response.reason());
}

}  // namespace

void AddSigningCommands(Command& root) {
  auto options = std::make_shared<Options>();
  root.Add("sign", "Sign a file")
      .Optional("FILE", options->file, "The message")
      .Required("--key,-k", options->key, "The key's name")
      .Optional("--key-version", options->key_version, "0 is the current one")
      .Optional("--out,-o", options->out, "Where the signature goes")
      .Choice("--encoding", options->encoding, {"base64", "hex", "raw"}, "The signature's form")
      .Run([options](const Context& context) { return Sign(context, *options); });
  root.Add("verify", "Check a file's signature; exit 1 if it does not verify")
      .Optional("FILE", options->file, "The message")
      .Optional("--signature-file,-s", options->signature_file, "The signature: base64, hex or raw")
      .Optional("--signature", options->signature, "The signature itself: base64 or hex")
      .Optional("--key,-k", options->key, "A stored key's name")
      .Optional("--key-version", options->key_version, "0 is any enabled one")
      .Optional("--algorithm,-a", options->algorithm, "The algorithm of a public key")
      .Optional("--public-key-file,-p", options->public_key_file,
                "A public key: base64, hex or raw")
      .Optional("--public-key", options->public_key, "A public key itself: base64 or hex")
      .Run([options](const Context& context) { return Verify(context, *options); });
}

}  // namespace curvet::cli
