// curvet oprf: the client's half of RFC 9497.
#include "curvet/oprf.h"

#include <span>

#include "buffers.h"
#include "curvet/v1/oprf.pb.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

constexpr size_t kElementSize = CURVET_OPRF_ELEMENT_SIZE;

struct OprfOptions {
  std::string file = "-";
  std::string key, algorithm;
  uint32_t key_version = 0;
  std::string public_key, public_key_file;
  std::string info;
  bool by_lines = false;
  std::string encoding = "hex";
};

curvet_oprf_mode ModeOf(const std::string& algorithm) {
  if (algorithm == "ristretto255-oprf") return CURVET_OPRF_MODE_OPRF;
  if (algorithm == "ristretto255-voprf") return CURVET_OPRF_MODE_VOPRF;
  if (algorithm == "ristretto255-poprf") return CURVET_OPRF_MODE_POPRF;
  throw Failure("--algorithm must be ristretto255-oprf, ristretto255-voprf or ristretto255-poprf",
                "BAD_USAGE");
}

// A proof shows nothing under a key that the same server just sent, so the user must give it.
std::string PublicKeyOf(const OprfOptions& options, curvet_oprf_mode mode) {
  if (mode == CURVET_OPRF_MODE_OPRF) {
    if ((options.public_key + options.public_key_file).empty()) return "";
    throw Failure("ristretto255-oprf has no proof to check with a public key", "BAD_USAGE");
  }
  std::string key = ReadValue("--public-key", options.public_key, options.public_key_file);
  if (key.size() != kElementSize) throw Failure("the public key must have 32 bytes");
  return key;
}

// One call to the server.
class OprfExchange {
 public:
  OprfExchange(const OprfOptions& options, std::span<const std::string> inputs,
               uint32_t key_version)
      : options_(options), mode_(ModeOf(options.algorithm)), blinds_(inputs.size()) {
    request_.set_key(options.key);
    request_.set_key_version(key_version);
    request_.set_info(options.info);
    for (size_t i = 0; i < inputs.size(); i++) {
      inputs_.push_back({BytesOf(inputs[i]), inputs[i].size()});
      std::array<uint8_t, kElementSize> element;
      Check(curvet_oprf_blind(blinds_[i].data(), element.data(), mode_, inputs_[i].bytes,
                              inputs_[i].len, Random<CURVET_OPRF_RANDOM_SIZE>().data()));
      request_.add_blinded_elements(element.data(), element.size());
    }
  }

  const v1::BlindEvaluateRequest& request() const { return request_; }

  // The outputs, end to end.
  std::string Finalize(const v1::BlindEvaluateResponse& response,
                       const std::string& public_key) const {
    if (response.algorithm() != options_.algorithm) {
      throw Failure("the key's algorithm is not " + options_.algorithm, "WRONG_KEY_PURPOSE");
    }
    std::string blinded, evaluated;
    for (const std::string& element : request_.blinded_elements()) blinded += element;
    for (const std::string& element : response.evaluated_elements()) {
      Reply(element, kElementSize);
      evaluated += element;
    }
    const size_t proof_size = mode_ == CURVET_OPRF_MODE_OPRF ? 0 : CURVET_OPRF_PROOF_SIZE;
    std::vector<uint8_t> outputs(inputs_.size() * CURVET_OPRF_OUTPUT_SIZE);
    const curvet_status status = curvet_oprf_finalize(
        outputs.data(), mode_, inputs_.data(), reinterpret_cast<const uint8_t*>(blinds_.data()),
        BytesOf(blinded), Reply(evaluated, blinded.size()), inputs_.size(),
        Reply(response.proof(), proof_size), BytesOf(public_key), BytesOf(options_.info),
        options_.info.size());
    if (status != CURVET_OK && proof_size != 0) {
      throw Failure("the server's proof does not verify under that public key", "INVALID_PROOF",
                    /*refuted=*/true);
    }
    Check(status);
    return {outputs.begin(), outputs.end()};
  }

 private:
  using Blind = Wiped<CURVET_OPRF_SCALAR_SIZE>;
  static_assert(sizeof(Blind) == CURVET_OPRF_SCALAR_SIZE, "the core takes them end to end");

  const OprfOptions& options_;
  const curvet_oprf_mode mode_;
  std::vector<curvet_oprf_input> inputs_;
  std::vector<Blind> blinds_;
  v1::BlindEvaluateRequest request_;
};

// Adds the output of each input to `all`, as far as the server lets it.
void EvaluateInto(v1::EvaluateResponse& all, const Context& context, const OprfOptions& options) {
  const std::string public_key = PublicKeyOf(options, ModeOf(options.algorithm));
  const std::vector<std::string> inputs = ReadMessages(options.file, options.by_lines);
  for (size_t i = 0; i < inputs.size(); i++) {
    if (inputs[i].size() <= CURVET_OPRF_MAX_INPUT_SIZE) continue;
    throw Failure((options.by_lines ? "line " + std::to_string(i + 1) : "the input") +
                  " is over 65535 bytes; hash it first");
  }
  all.set_key_version(options.key_version);
  for (std::span<const std::string> rest = inputs; !rest.empty();) {
    const size_t count = std::min(rest.size(), kItemsInACall);
    // Later calls name the version of the first, in case the key is rotated meanwhile.
    const OprfExchange exchange(options, rest.first(count), all.key_version());
    auto response = context.client.Call<v1::BlindEvaluateResponse>("OprfService/BlindEvaluate",
                                                                   exchange.request());
    const std::string outputs = exchange.Finalize(response, public_key);
    for (size_t at = 0; at < outputs.size(); at += CURVET_OPRF_OUTPUT_SIZE) {
      all.add_outputs(outputs.substr(at, CURVET_OPRF_OUTPUT_SIZE));
    }
    all.set_key_version(response.key_version());
    rest = rest.subspan(count);
  }
}

Exit Evaluate(const Context& context, const OprfOptions& options) {
  v1::EvaluateResponse all;
  const auto print = [&] {
    std::string text;
    for (const std::string& output : all.outputs()) text += Encode(output, options.encoding);
    PrintValue(context, all, text);
  };
  try {
    EvaluateInto(all, context, options);
  } catch (const Failure& failure) {
    if (all.outputs().empty()) throw;
    print();  // they have cost quota
    throw Failure("line " + std::to_string(all.outputs_size() + 1) + ": " + failure.what() +
                      "; the lines before it are done",
                  failure.reason, failure.does_not_verify);
  }
  print();
  return Exit::kOk;
}

}  // namespace

void AddOprfCommands(Command& root) {
  auto options = std::make_shared<OprfOptions>();
  root.Add("oprf", "Compute a keyed hash of a file that the server never sees")
      .Optional("FILE", options->file, "The input")
      .Required("--key,-k", options->key, "The key's name")
      .Required("--algorithm,-a", options->algorithm, "ristretto255-oprf, -voprf or -poprf")
      .Optional("--key-version", options->key_version, "0 is the current one")
      .Optional("--public-key-file,-p", options->public_key_file,
                "The key that the proof must fit: base64, hex or raw")
      .Optional("--public-key", options->public_key, "That key itself: base64 or hex")
      .Optional("--info", options->info, "Public input, for ristretto255-poprf")
      .Flag("--lines", options->by_lines, "Take each line of the file as an input")
      .Choice("--encoding", options->encoding, {"hex", "base64", "raw"}, "The output's form")
      .Run([options](const Context& context) { return Evaluate(context, *options); });
}

}  // namespace curvet::cli
