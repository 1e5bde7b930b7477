// curvet key import, curvet key export
#include <unistd.h>

#include "key_commands.h"
#include "native.h"
#include "taproot.h"

namespace curvet::cli {
namespace {

struct KeyFileOptions {
  std::string name, algorithm, request_id;
  std::string file = "-", out = "-", format, passphrase_file;
  uint32_t version = 0;
  bool exportable = false, is_private = false;
  Taproot taproot;
};

Exit Import(const Context& context, const KeyFileOptions& options) {
  v1::ImportKeyRequest request;
  request.set_name(options.name);
  request.set_algorithm(options.algorithm);
  request.set_request_id(options.request_id);
  request.set_exportable(options.exportable);
  request.set_private_key(ReadInput(options.file));
  if (options.passphrase_file.empty()) {
    try {
      return CallAndShow<v1::ImportKeyResponse>(context, "ImportKey", request);
    } catch (const Failure& failure) {
      if (failure.reason != "PASSPHRASE_REQUIRED") throw;
      if (options.file == "-" || !isatty(STDIN_FILENO)) {
        throw Failure("the key is encrypted; give --passphrase-file", failure.reason);
      }
    }
  }
  request.set_passphrase(ReadSecretLine(options.passphrase_file, "passphrase", false));
  return CallAndShow<v1::ImportKeyResponse>(context, "ImportKey", request);
}

Exit ExportPrivate(const Context& context, const KeyFileOptions& options) {
  if (!(options.format + options.taproot.merkle_root).empty() || options.taproot.is_on) {
    throw Failure("--format and Taproot's options are only for public keys", "BAD_USAGE");
  }
  v1::ExportPrivateKeyRequest request;
  request.set_name(options.name);
  request.set_version(options.version);
  request.set_passphrase(ReadSecretLine(options.passphrase_file, "new passphrase", true));
  auto response =
      context.client.Call<v1::ExportPrivateKeyResponse>("KeyService/ExportPrivateKey", request);
  if (options.out != "-") WriteOutput(options.out, response.private_key(), /*is_secret=*/true);
  PrintValue(context, response, options.out == "-" ? response.private_key() : "");
  return Exit::kOk;
}

Exit ExportChain(const Context& context, const KeyFileOptions& options) {
  v1::GetKeyRequest request;
  request.set_name(options.name);
  request.set_version(options.version);
  auto response = context.client.Call<v1::GetKeyResponse>("KeyService/GetKey", request);
  if (!response.key().has_certificate_chain()) {
    throw Failure("that version of the key has no certificate; see `curvet key set-certificate`");
  }
  WriteValue(context, response, options.out, response.key().certificate_chain());
  return Exit::kOk;
}

Exit Export(const Context& context, const KeyFileOptions& options) {
  if (options.is_private) return ExportPrivate(context, options);
  if (!options.passphrase_file.empty()) {
    throw Failure("--passphrase-file is only for --private", "BAD_USAGE");
  }
  if (options.format == "chain") return ExportChain(context, options);
  const bool as_text = options.format == "hex" || options.format == "base64";
  v1::ExportPublicKeyRequest request;
  request.set_name(options.name);
  request.set_version(options.version);
  request.set_format(as_text ? "raw" : options.format);
  options.taproot.Set(request);
  auto response =
      context.client.Call<v1::ExportPublicKeyResponse>("KeyService/ExportPublicKey", request);
  std::string file = response.public_key();
  if (as_text || (options.format.empty() && !file.starts_with("-----BEGIN"))) {
    file = Encode(file, as_text ? options.format : "base64");
  }
  WriteValue(context, response, options.out, file);
  return Exit::kOk;
}

}  // namespace

void AddKeyFileCommands(Command& key) {
  auto options = std::make_shared<KeyFileOptions>();
  key.Add("import", "Store a private key that you have")
      .Required("NAME", options->name, "The key's name")
      .Optional("FILE", options->file,
                "PEM, DER, PKCS #12, JWK, OpenSSH, a keystore, base64, hex or raw")
      .Required("--algorithm,-a", options->algorithm, "Such as ed25519 or rsa-pss-2048-sha256")
      .Optional("--passphrase-file", options->passphrase_file,
                "For an encrypted key; a terminal is asked instead")
      .Flag("--exportable", options->exportable, "Let the private key be exported, encrypted")
      .Optional("--request-id", options->request_id, "Makes the command safe to repeat")
      .Run([options](const Context& context) { return Import(context, *options); });
  Command out =
      key.Add("export", "Write a public key, its certificates, or an exportable private key");
  options->taproot.AddTo(out)
      .Required("NAME", options->name, "The key's name")
      .Optional("--key-version", options->version, "0 is the current one")
      .Choice("--format", options->format,
              {"pem", "der", "jwk", "ssh", "chain", "raw", "hex", "base64"},
              "By default pem, or base64 where the algorithm has no PEM")
      .Flag("--private", options->is_private, "Write the private key, encrypted")
      .Optional("--passphrase-file", options->passphrase_file, "By default a prompt, or stdin")
      .Optional("--out,-o", options->out, "Where the key goes")
      .Run([options](const Context& context) { return Export(context, *options); });
}

}  // namespace curvet::cli
