// curvet bls derive: EIP-2333, on this machine, so that the seed never reaches the server.
#include <algorithm>
#include <charconv>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/hex_or_base64.h"
#include "base/text.h"
#include "buffers.h"
#include "curvet/bls.h"
#include "curvet/v1/key.pb.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

using PrivateKey = Wiped<CURVET_BLS_SECRET_SIZE>;

struct DeriveOptions {
  std::string file = "-";
  std::string path;
  std::string name, algorithm = "bls12-381-minpk-pop";
  std::string out;
};

std::vector<uint32_t> ParsePath(const std::string& path) {
  const std::vector<std::string> parts = absl::StrSplit(path, '/');
  std::vector<uint32_t> indices(parts.size() - 1);
  bool valid = parts.front() == "m";
  for (size_t i = 0; i < indices.size(); i++) {
    const std::string& digits = parts[i + 1];
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, indices[i]);
    valid = valid && error == std::errc() && stop == end;
  }
  if (!valid) {
    throw Failure("--path must be like m/12381/3600/0/0/0, with numbers below 2^32", "BAD_USAGE");
  }
  return indices;
}

// Text in any encoding, with a few stray bytes. Under one random seed in 10^7 passes for it.
bool IsMostlyAscii(std::string text) {
  std::erase(text, '\0');
  const auto printable = std::ranges::count_if(text, absl::ascii_isprint);
  return text.size() >= CURVET_BLS_MIN_SEED_SIZE && 8 * printable >= 7 * std::ssize(text);
}

// Any bytes are a seed, so text that was misread would silently give other keys.
std::string ReadSeed(const std::string& path) {
  std::string bytes = ReadInput(path);
  std::string text = NormalizeText(bytes);
  std::erase_if(text, absl::ascii_isspace);
  const bool is_clean_text = IsUtf8(text) && std::ranges::none_of(text, absl::ascii_iscntrl);
  if (!is_clean_text && !IsMostlyAscii(text)) return bytes;
  if (std::optional<std::string> seed = DecodeHex(text)) return *seed;
  throw Failure("the seed must be hex or raw bytes; turn a mnemonic into its BIP-39 seed first");
}

PrivateKey DeriveKey(const std::string& seed_file, const std::vector<uint32_t>& indices) {
  std::string seed = ReadSeed(seed_file);
  PrivateKey key;
  curvet_status status = curvet_bls_keygen(key.data(), BytesOf(seed), seed.size(), nullptr, 0);
  curvet_wipe(seed.data(), seed.size());
  for (uint32_t index : indices) {
    if (status == CURVET_OK) status = curvet_bls_derive_child(key.data(), key.data(), index);
  }
  if (status != CURVET_OK) throw Failure("the seed must have at least 32 bytes");
  return key;
}

Exit Derive(const Context& context, const DeriveOptions& options) {
  if (options.name.empty() == options.out.empty()) {
    throw Failure("give one of --import and --out", "BAD_USAGE");
  }
  if (options.out == "-" && context.json) {
    throw Failure("the key and the JSON cannot both go to stdout", "BAD_USAGE");
  }
  if (!options.algorithm.starts_with("bls12-381-")) {
    throw Failure("--algorithm must be a BLS one, such as bls12-381-minpk-pop", "BAD_USAGE");
  }
  if (options.out != "-" && std::filesystem::is_regular_file(options.out)) {
    throw Failure(options.out + " exists, and may hold another key");
  }
  const PrivateKey key = DeriveKey(options.file, ParsePath(options.path));
  if (!options.out.empty()) {
    WriteOutput(options.out, key.ToString(), /*is_secret=*/true);
    if (context.json) WriteOutput("-", JsonObject({{"file", options.out}}) + "\n");
    return Exit::kOk;
  }
  v1::ImportKeyRequest request;
  request.set_name(options.name);
  request.set_algorithm(options.algorithm);
  request.set_private_key(key.data(), key.size());
  auto response = context.client.Call<v1::ImportKeyResponse>("KeyService/ImportKey", request);
  Print(context, response, Encode(response.key().public_key(), "base64"));
  return Exit::kOk;
}

}  // namespace

void AddDeriveCommand(Command& bls) {
  auto options = std::make_shared<DeriveOptions>();
  bls.Add("derive", "Derive a private key from a seed, by EIP-2333")
      .Optional("FILE", options->file, "The seed, of 32 bytes or more: hex or raw")
      .Required("--path", options->path, "Such as m/12381/3600/0/0/0")
      .Optional("--import", options->name,
                "Store the key under this name, and print its public key")
      .Optional("--algorithm,-a", options->algorithm, "The stored key's algorithm")
      .Optional("--out,-o", options->out, "Or write its 32 bytes to this new file")
      .Run([options](const Context& context) { return Derive(context, *options); });
}

}  // namespace curvet::cli
