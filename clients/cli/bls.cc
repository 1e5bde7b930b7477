// curvet bls
#include "curvet/v1/bls.pb.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

struct BlsOptions {
  std::string algorithm;
  std::vector<std::string> files, public_key_files;
  std::string key;
  uint32_t key_version = 0;
  std::string public_key, public_key_file;
  std::string signature, signature_file;  // or a proof
  std::string out = "-", encoding = "base64";
};

Exit Output(const Context& context, const BlsOptions& options,
            const google::protobuf::Message& response, const std::string& value) {
  WriteValue(context, response, options.out, Encode(value, options.encoding));
  return Exit::kOk;
}

template <class Response>
Exit CallAndJudge(const Context& context, const std::string& method,
                  const google::protobuf::Message& request) {
  auto response = context.client.Call<Response>("BlsService/" + method, request);
  return PrintVerdict(context, response, response.valid(), response.reason());
}

Exit Aggregate(const Context& context, const BlsOptions& options) {
  v1::AggregateSignaturesRequest request;
  request.set_algorithm(options.algorithm);
  for (const std::string& file : options.files) request.add_signatures(ReadValueFile(file));
  auto response = context.client.Call<v1::AggregateSignaturesResponse>(
      "BlsService/AggregateSignatures", request);
  return Output(context, options, response, response.signature());
}

Exit AggregateKeys(const Context& context, const BlsOptions& options) {
  v1::AggregatePublicKeysRequest request;
  request.set_algorithm(options.algorithm);
  for (const std::string& file : options.files) request.add_public_keys(ReadValueFile(file));
  auto response = context.client.Call<v1::AggregatePublicKeysResponse>(
      "BlsService/AggregatePublicKeys", request);
  return Output(context, options, response, response.public_key());
}

template <class Request>
Request VerifyRequestFor(const BlsOptions& options) {
  Request request;
  request.set_algorithm(options.algorithm);
  for (const std::string& file : options.public_key_files) {
    request.add_public_keys(ReadValueFile(file));
  }
  request.set_signature(ReadValue("--signature", options.signature, options.signature_file));
  return request;
}

Exit AggregateVerify(const Context& context, const BlsOptions& options) {
  auto request = VerifyRequestFor<v1::AggregateVerifyRequest>(options);
  for (const std::string& file : options.files) request.add_messages(ReadInput(file));
  return CallAndJudge<v1::AggregateVerifyResponse>(context, "AggregateVerify", request);
}

Exit FastAggregateVerify(const Context& context, const BlsOptions& options) {
  if (options.files.size() > 1) throw Failure("give one message", "BAD_USAGE");
  auto request = VerifyRequestFor<v1::FastAggregateVerifyRequest>(options);
  request.set_message(ReadInput(options.files.empty() ? "-" : options.files.front()));
  return CallAndJudge<v1::FastAggregateVerifyResponse>(context, "FastAggregateVerify", request);
}

Exit Prove(const Context& context, const BlsOptions& options) {
  v1::ProvePossessionRequest request;
  request.set_key(options.key);
  request.set_key_version(options.key_version);
  auto response =
      context.client.Call<v1::ProvePossessionResponse>("BlsService/ProvePossession", request);
  return Output(context, options, response, response.proof());
}

Exit VerifyProof(const Context& context, const BlsOptions& options) {
  v1::VerifyPossessionRequest request;
  request.set_algorithm(options.algorithm);
  request.set_public_key(ReadValue("--public-key", options.public_key, options.public_key_file));
  request.set_proof(ReadValue("--proof", options.signature, options.signature_file));
  return CallAndJudge<v1::VerifyPossessionResponse>(context, "VerifyPossession", request);
}

}  // namespace

void AddBlsCommands(Command& root) {
  auto options = std::make_shared<BlsOptions>();
  Command bls = root.Group("bls", "Aggregate BLS signatures, prove possession and derive keys");
  const auto add = [&](const std::string& name, const std::string& help, auto action) {
    Command command = bls.Add(name, help);
    command.Run([options, action](const Context& context) { return action(context, *options); });
    return command;
  };
  const auto with_algorithm = [&](Command command) {
    return command.Required("--algorithm,-a", options->algorithm, "Such as bls12-381-minpk-pop");
  };
  const auto with_output = [&](Command command) {
    return command.Optional("--out,-o", options->out, "Where the result goes")
        .Choice("--encoding", options->encoding, {"base64", "hex", "raw"}, "The result's form");
  };
  const auto with_aggregate = [&](Command command) {
    return with_algorithm(command)
        .Repeated("--public-key-file,-p", options->public_key_files, "Once for each signer")
        .Optional("--signature-file,-s", options->signature_file, "The aggregate signature")
        .Optional("--signature", options->signature, "The aggregate itself: base64 or hex");
  };

  with_output(with_algorithm(add("aggregate", "Add signatures", Aggregate)))
      .Repeated("FILE", options->files, "The signatures: base64, hex or raw");
  with_output(with_algorithm(
                  add("aggregate-keys", "Add public keys whose proofs you checked", AggregateKeys)))
      .Repeated("FILE", options->files, "The public keys: base64, hex or raw");
  with_aggregate(add("aggregate-verify", "Check that each key signed its message", AggregateVerify))
      .Repeated("FILE", options->files, "The messages, in the order of the keys");
  with_aggregate(add("fast-aggregate-verify",
                     "Check that keys whose proofs you checked all signed one message",
                     FastAggregateVerify))
      .Repeated("FILE", options->files, "The message");
  with_output(add("prove", "Make a key's proof of possession", Prove))
      .Required("--key,-k", options->key, "The key's name")
      .Optional("--key-version", options->key_version, "0 is the current one");
  with_algorithm(add("verify-proof", "Check a proof of possession", VerifyProof))
      .Optional("--public-key-file,-p", options->public_key_file, "The key: base64, hex or raw")
      .Optional("--public-key", options->public_key, "The key itself: base64 or hex")
      .Optional("--proof-file", options->signature_file, "The proof: base64, hex or raw")
      .Optional("--proof", options->signature, "The proof itself: base64 or hex");
  AddDeriveCommand(bls);
}

}  // namespace curvet::cli
