// curvet sign, curvet verify, curvet agree
#include "curvet/v1/agreement.pb.h"
#include "curvet/v1/signing.pb.h"
#include "io.h"
#include "message.h"
#include "native.h"
#include "taproot.h"

namespace curvet::cli {
namespace {

// --explain sends a smaller file whole, so that the server can try more with it.
constexpr size_t kLargeFile = 1 << 20;

struct SigningOptions {
  std::string file = "-", digest;
  std::string key;
  uint32_t key_version = 0;
  std::string out = "-", encoding = "base64", format, hash, padding;
  Taproot taproot;
  std::string signature, signature_file;
  std::string algorithm, public_key, public_key_file;
  bool allow_high_s = false, any_salt_length = false, explain = false;
};

// The key's algorithm if it takes a digest, or else empty. The server names it when it turns down
// an empty digest. GetKey would need keys.read, and its refusal would go to the audit log.
template <class Response, class Request>
std::string AlgorithmOf(const Context& context, const std::string& method, Request request) {
  request.set_digest("");
  try {
    context.client.Call<Response>(method, request);
  } catch (const Failure& failure) {
    const std::string text = failure.what();
    if (failure.reason != "INVALID_FIELD" || !text.starts_with("digest ")) throw;
    if (text.starts_with("digest must have ")) return text.substr(text.rfind(' ') + 1);
  }
  return "";
}

template <class Response, class Request>
MessageFile ReadMessage(const Context& context, const SigningOptions& options,
                        const std::string& method, const Request& request) {
  if (options.digest.empty()) {
    // The end of the name says which hash.
    std::string algorithm = options.algorithm;
    if (!options.hash.empty()) {
      algorithm = "-" + options.hash;
    } else if (!options.key.empty()) {
      algorithm = AlgorithmOf<Response>(context, method, request);
    }
    if (algorithm.starts_with("rsa-") && algorithm.find("-sha") == std::string::npos) {
      algorithm += "-sha256";
    }
    return ReadMessageFile(options.file, algorithm, options.explain ? kLargeFile : 0);
  }
  if (options.file != "-") throw Failure("give either FILE or --digest", "BAD_USAGE");
  std::optional<std::string> digest = DecodeText(options.digest);
  if (!digest) throw Failure("--digest is neither hex nor base64");
  return {*std::move(digest), true};
}

template <class Response, class Request>
MessageFile SetInput(const Context& context, const SigningOptions& options,
                     const std::string& method, Request& request) {
  request.set_key(options.key);
  request.set_key_version(options.key_version);
  request.set_format(options.format);
  request.set_hash(options.hash);
  request.set_padding(options.padding);
  options.taproot.Set(request);
  MessageFile message = ReadMessage<Response>(context, options, method, request);
  *(message.is_digest ? request.mutable_digest() : request.mutable_message()) = message.bytes;
  return message;
}

// The server detects the format.
std::string ReadPublicKey(const SigningOptions& options) {
  if (options.public_key_file.empty() || !options.public_key.empty()) {
    return ReadValue("--public-key", options.public_key, options.public_key_file);
  }
  std::string file = ReadInput(options.public_key_file);
  if (file.find("PRIVATE KEY-----") != std::string::npos) {
    throw Failure("--public-key-file holds a private key; give only the public key");
  }
  return file;
}

// A request that is too large is refused before the server can say what to do instead.
template <class Response, class Request>
Response CallWithMessage(const Context& context, const std::string& method,
                         const Request& request) {
  try {
    return context.client.Call<Response>(method, request);
  } catch (const Failure& failure) {
    const bool is_for_size =
        failure.reason == "REQUEST_TOO_LARGE" || failure.reason == "RESOURCE_EXHAUSTED";
    if (!is_for_size || request.message().size() < kLargeFile) throw;
    throw TooLargeToSend();
  }
}

Exit Sign(const Context& context, const SigningOptions& options) {
  RefuseToOverwrite(options.file, options.out);
  v1::SignRequest request;
  SetInput<v1::SignResponse>(context, options, "SigningService/Sign", request);
  auto response = CallWithMessage<v1::SignResponse>(context, "SigningService/Sign", request);
  WriteValue(context, response, options.out, Encode(response.signature(), options.encoding));
  return Exit::kOk;
}

std::string ReasonOf(const v1::VerifyResponse& verdict) {
  return verdict.reason() + (verdict.has_detail() ? ": " + verdict.detail() : "");
}

Exit Explain(const Context& context, v1::VerifyRequest verify, const MessageFile& message) {
  v1::ExplainRequest request;
  *request.mutable_request() = verify;
  auto response = context.client.Call<v1::ExplainResponse>("SigningService/Explain", request);
  if (response.verdict().valid()) return PrintVerdict(context, response, true, "");

  for (const std::string& digest : message.near_digests) {
    if (!response.mix_ups().empty()) break;
    verify.set_digest(digest);
    if (!context.client.Call<v1::VerifyResponse>("SigningService/Verify", verify).valid()) continue;
    v1::MixUp* mix_up = response.add_mix_ups();
    mix_up->set_code("TRAILING_NEWLINE");
    mix_up->set_description("the signed message and this one differ by a trailing newline");
  }
  std::string text = ReasonOf(response.verdict());
  for (const v1::MixUp& mix_up : response.mix_ups()) {
    text += "\ncause: " + mix_up.description() + " (" + mix_up.code() + ")";
  }
  if (response.mix_ups().empty()) {
    text += "\nnone of the usual mix-ups fits; the key, the message or the signature is another";
  }
  return PrintVerdict(context, response, false, text);
}

Exit Verify(const Context& context, const SigningOptions& options) {
  bool has_public_key = !(options.algorithm + options.public_key + options.public_key_file).empty();
  if (options.key.empty() != has_public_key) {
    throw Failure("give either --key, or --algorithm and a public key", "BAD_USAGE");
  }
  v1::VerifyRequest request;
  request.set_algorithm(options.algorithm);
  if (has_public_key) request.set_public_key(ReadPublicKey(options));
  request.set_signature(ReadValue("--signature", options.signature, options.signature_file));
  request.set_allow_high_s(options.allow_high_s);
  request.set_any_salt_length(options.any_salt_length);
  const MessageFile message =
      SetInput<v1::VerifyResponse>(context, options, "SigningService/Verify", request);
  if (options.explain) return Explain(context, std::move(request), message);
  auto response = CallWithMessage<v1::VerifyResponse>(context, "SigningService/Verify", request);
  return PrintVerdict(context, response, response.valid(), ReasonOf(response));
}

Exit Agree(const Context& context, const SigningOptions& options) {
  v1::DeriveSharedSecretRequest request;
  request.set_key(options.key);
  request.set_key_version(options.key_version);
  request.set_peer_public_key(ReadPublicKey(options));
  auto response = context.client.Call<v1::DeriveSharedSecretResponse>(
      "AgreementService/DeriveSharedSecret", request);
  const std::string secret = Encode(response.shared_secret(), options.encoding);
  if (options.out == "-") {
    PrintValue(context, response, secret);
    return Exit::kOk;
  }
  WriteOutput(options.out, secret, /*is_secret=*/true);
  response.clear_shared_secret();
  Print(context, response, "");
  return Exit::kOk;
}

Command& AddInput(Command& command, SigningOptions& options) {
  return options.taproot.AddTo(command)
      .Optional("FILE", options.file, "The message")
      .Choice("--hash", options.hash, {"sha256", "sha384", "sha512"},
              "For rsa-2048 and the like, P-256 and P-384")
      .Choice("--padding", options.padding, {"pss", "pkcs1"},
              "For rsa-2048 and the like; by default pss")
      .Optional("--digest", options.digest, "In place of FILE, its hash in hex or base64")
      .Choice("--format", options.format, {"der", "compact", "recoverable"},
              "The form of an ECDSA signature; by default der");
}

Command& AddKeyAndOutput(Command& command, SigningOptions& options) {
  return command.Required("--key,-k", options.key, "The key's name")
      .Optional("--key-version", options.key_version, "0 is the current one")
      .Optional("--out,-o", options.out, "Where the result goes")
      .Choice("--encoding", options.encoding, {"base64", "hex", "raw"}, "How it is written");
}

Command& AddPublicKey(Command& command, SigningOptions& options) {
  return command
      .Optional("--public-key-file,-p", options.public_key_file,
                "A public key: PEM, DER, JWK, OpenSSH, base64, hex or raw")
      .Optional("--public-key", options.public_key, "A public key itself: base64 or hex");
}

}  // namespace

void AddSigningCommands(Command& root) {
  auto options = std::make_shared<SigningOptions>();
  Command sign = root.Add("sign", "Sign a file");
  AddKeyAndOutput(AddInput(sign, *options), *options).Run([options](const Context& context) {
    return Sign(context, *options);
  });
  Command verify = root.Add("verify", "Check a file's signature; exit 1 if it does not verify");
  AddPublicKey(AddInput(verify, *options), *options)
      .Optional("--signature-file,-s", options->signature_file, "The signature: base64, hex or raw")
      .Optional("--signature", options->signature, "The signature itself: base64 or hex")
      .Optional("--key,-k", options->key, "A stored key's name")
      .Optional("--key-version", options->key_version, "0 is any enabled one")
      .Optional("--algorithm,-a", options->algorithm, "The algorithm of a public key")
      .Flag("--allow-high-s", options->allow_high_s, "Accept either S on secp256k1")
      .Flag("--any-salt-length", options->any_salt_length, "Accept any salt length in RSA-PSS")
      .Flag("--explain", options->explain, "If it does not verify, try the usual mix-ups")
      .Run([options](const Context& context) { return Verify(context, *options); });
  Command agree = root.Add("agree", "Derive the secret that a stored key shares with a public key");
  AddPublicKey(AddKeyAndOutput(agree, *options), *options).Run([options](const Context& context) {
    return Agree(context, *options);
  });
}

}  // namespace curvet::cli
