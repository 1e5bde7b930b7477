// curvet encrypt, curvet decrypt, curvet rewrap, curvet data-key
#include <unistd.h>

#include <filesystem>

#include "base/text.h"
#include "curvet/v1/encryption.pb.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

struct EncryptionOptions {
  std::string file = "-", out = "-";
  std::string key, associated_data, plaintext_out, encoding = "base64";
  uint32_t key_version = 0, bits = 256;
};

template <class Request>
Request RequestFor(const EncryptionOptions& options) {
  RefuseToOverwrite(options.file, options.out);
  Request request;
  request.set_key(options.key);
  request.set_associated_data(options.associated_data);
  return request;
}

// An editor or a mail program may have broken the line, and a shell may have left quotes.
std::string ReadCiphertext(const std::string& path) {
  std::string text(Trim(NormalizeText(ReadInput(path))));
  if (text.find("vault:", text.find("vault:") + 1) != std::string::npos) {
    throw Failure("the input holds more than one ciphertext; give one at a time");
  }
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\n' || c == '"'; });
  if (!IsUtf8(text)) throw Failure("the input is not a ciphertext, which starts with vault:v");
  return text;
}

Exit Encrypt(const Context& context, const EncryptionOptions& options) {
  auto request = RequestFor<v1::EncryptRequest>(options);
  request.set_key_version(options.key_version);
  request.set_plaintext(ReadInput(options.file));
  try {
    auto response = context.client.Call<v1::EncryptResponse>("EncryptionService/Encrypt", request);
    WriteValue(context, response, options.out, response.ciphertext() + "\n");
    return Exit::kOk;
  } catch (const Failure& failure) {
    if (failure.reason != "LIMIT_EXCEEDED" && failure.reason != "RESOURCE_EXHAUSTED") throw;
    throw Failure(std::string(failure.what()) +
                      "; encrypt a large file yourself, with a key from `curvet data-key`",
                  failure.reason);
  }
}

Exit Decrypt(const Context& context, const EncryptionOptions& options) {
  auto request = RequestFor<v1::DecryptRequest>(options);
  request.set_ciphertext(ReadCiphertext(options.file));
  auto response = context.client.Call<v1::DecryptResponse>("EncryptionService/Decrypt", request);
  if (options.out == "-") {
    (isatty(STDOUT_FILENO) != 0 ? Print : PrintValue)(context, response, response.plaintext());
    return Exit::kOk;
  }
  WriteOutput(options.out, response.plaintext(), /*is_secret=*/true);
  response.clear_plaintext();
  Print(context, response, "");
  return Exit::kOk;
}

Exit Rewrap(const Context& context, const EncryptionOptions& options) {
  auto request = RequestFor<v1::RewrapRequest>(options);
  request.set_key_version(options.key_version);
  request.set_ciphertext(ReadCiphertext(options.file));
  auto response = context.client.Call<v1::RewrapResponse>("EncryptionService/Rewrap", request);
  WriteValue(context, response, options.out, response.ciphertext() + "\n");
  return Exit::kOk;
}

Exit MakeDataKey(const Context& context, const EncryptionOptions& options) {
  const auto place = [](const std::string& path) {
    if (path.empty() || path == "-") return std::filesystem::path(path);
    if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
      throw Failure(path + " exists, and may be the only way to open something; remove it first");
    }
    return std::filesystem::absolute(path).lexically_normal();
  };
  if (place(options.plaintext_out) == place(options.out)) {
    throw Failure("--out and --plaintext-out must differ", "BAD_USAGE");
  }
  auto request = RequestFor<v1::GenerateDataKeyRequest>(options);
  request.set_key_version(options.key_version);
  request.set_bits(options.bits);
  request.set_without_plaintext(options.plaintext_out.empty());
  auto response = context.client.Call<v1::GenerateDataKeyResponse>(
      "EncryptionService/GenerateDataKey", request);
  const std::string plaintext = Encode(response.plaintext(), options.encoding);
  if (options.plaintext_out != "-") response.clear_plaintext();
  // The ciphertext first: data under a key that was not kept would be lost.
  WriteValue(context, response, options.out, response.ciphertext() + "\n");
  if (options.plaintext_out.empty() || (options.plaintext_out == "-" && context.json))
    return Exit::kOk;
  RefuseToOverwrite(options.out, options.plaintext_out);
  WriteOutput(options.plaintext_out, plaintext, /*is_secret=*/true);
  return Exit::kOk;
}

}  // namespace

void AddEncryptionCommands(Command& root) {
  auto options = std::make_shared<EncryptionOptions>();
  const auto add = [&](const char* name, const char* help, auto action) {
    Command command = root.Add(name, help);
    command.Required("--key,-k", options->key, "The key's name")
        .Optional("--associated-data", options->associated_data,
                  "Text that is not stored, and that decrypting needs too")
        .Optional("--out,-o", options->out, "Where the result goes")
        .Run([options, action](const Context& context) { return action(context, *options); });
    if (action != Decrypt)
      command.Optional("--key-version", options->key_version, "0 is the current one");
    return command;
  };
  add("encrypt", "Encrypt a file of up to 4 MiB", Encrypt)
      .Optional("FILE", options->file, "The plaintext");
  add("decrypt", "Decrypt a file", Decrypt).Optional("FILE", options->file, "The ciphertext");
  add("rewrap", "Encrypt a ciphertext's contents under the current version", Rewrap)
      .Optional("FILE", options->file, "The ciphertext");
  add("data-key", "Make a random key, and write its ciphertext", MakeDataKey)
      .Optional("--bits", options->bits, "128, 256 or 512")
      .Optional("--plaintext-out", options->plaintext_out, "Where the key itself goes, if anywhere")
      .Choice("--encoding", options->encoding, {"base64", "hex", "raw"}, "How that is written");
}

}  // namespace curvet::cli
