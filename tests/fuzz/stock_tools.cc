// What stock tools send: requests of Vault's API and of the SSH agent, and certificates.
#include <nlohmann/json.hpp>

#include "absl/strings/str_split.h"
#include "base/ssh_wire.h"
#include "base/text.h"
#include "clients/native/failure.h"
#include "clients/pkcs11/objects.h"
#include "crypto/formats/certificates.h"
#include "crypto/formats/der.h"
#include "crypto/formats/pem.h"
#include "crypto/formats/versioned.h"
#include "faces/vault/options.h"
#include "fuzz/fuzz.h"
#include "ssh/protocol.h"

namespace curvet::fuzz {
namespace {

void CheckOptions(const vault::Options& options, const nlohmann::json& object) {
  for (const auto& [name, value] : object.items()) {
    if (value.is_string()) REQUIRE(options.Text(name) == value.get<std::string>());
    if (value.is_boolean()) REQUIRE(options.Flag(name).value() == value.get<bool>());
    if (value.is_number_unsigned() && value <= UINT32_MAX)
      REQUIRE(options.Number(name).value() == value);
    if (!value.is_array()) continue;
    REQUIRE(name == "batch_input" && options.batch()->size() == value.size());
    for (size_t i = 0; i < value.size(); i++) CheckOptions((*options.batch())[i], value[i]);
  }
  if (const auto bytes = options.Bytes("input"); bytes.ok())
    REQUIRE(FromBase64(Base64(*bytes)) == *bytes);
  if (const auto read = formats::ReadVersioned(options.Text("ciphertext"))) {
    const auto again = formats::ReadVersioned(formats::WriteVersioned(read->version, read->bytes));
    REQUIRE(again && again->version == read->version && again->bytes == read->bytes);
  }
}

// The input is a query, a line end and a body.
bool RunVault(std::string_view input) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(std::string(input), absl::MaxSplits('\n', 1));
  const auto options = vault::Options::Of({"PUT", "", {}, {}, parts.first}, parts.second, {});
  REQUIRE(options.ok() || absl::IsInvalidArgument(options.status()));
  if (!options.ok()) return false;
  if (!Trim(parts.second).empty()) CheckOptions(*options, nlohmann::json::parse(parts.second));
  return true;
}

Seeds VaultSeeds() {
  return {"list=true&a%20b=%41\nnull",
          "\n"
          R"({"input":"aGk=","key_version":"0","prehashed":true,"bits":256,"context":null})",
          "\n"
          R"({"batch_input":[{"ciphertext":"vault:v12:AAAA","reference":"\u00e9"},{}]})"};
}

const Target kVault("vault", 10'000, VaultSeeds, RunVault);

struct RecordingKeys final : cli::SshKeys {
  std::vector<cli::SshIdentity> List() override { return {{ssh::String("ssh-ed25519"), "a:1"}}; }
  std::string Sign(std::string_view blob, std::string_view message,
                   const std::string& /*rsa_hash*/) override {
    asked += ssh::String(blob) + ssh::String(message);
    return std::string(message);
  }

  std::string asked;
};

bool RunAgent(std::string_view request) try {
  RecordingKeys keys;
  const std::string answer = cli::AnswerSshRequest(request, keys);
  REQUIRE((answer[0] == 14) == !keys.asked.empty());
  if (keys.asked.empty()) return answer != cli::kSshFailure;
  REQUIRE(request.substr(0, request.size() - 4) == "\x0d" + keys.asked);
  ssh::Reader reply(std::string_view(answer).substr(1)), signature(reply.String());
  signature.String();
  signature.String();
  REQUIRE(reply.done() && signature.done());
  return true;
} catch (const native::Failure&) {
  return false;
}

Seeds AgentSeeds() {
  Seeds seeds = {"\x0b"};
  for (const char* type : {"ssh-rsa", "ssh-ed25519", "ecdsa-sha2-nistp256"}) {
    seeds.push_back("\x0d" + ssh::String(ssh::String(type)) + ssh::String(Fixed("message", 64)) +
                    ssh::Number(4));
  }
  return seeds;
}

const Target kAgent("ssh-agent", 10'000, AgentSeeds, RunAgent);

std::string SeedCertificate() {
  return ReadFile(CURVET_FUZZ_KEYS "/public-certificate.pem", 1 << 12).value();
}

bool RunCertificates(std::string_view file) {
  static const formats::Key key = formats::ReadPublicKey(SeedCertificate()).value();
  static const std::string info = formats::WriteSubjectPublicKeyInfo(key);
  const absl::StatusOr<std::string> chain = formats::ReadCertificateChain(file, info);
  REQUIRE(chain.ok() || absl::IsInvalidArgument(chain.status()));
  if (!chain.ok()) return false;
  REQUIRE(formats::ReadCertificateChain(*chain, info) == chain);
  const std::vector<formats::PemBlock> blocks = formats::FindPemBlocks(*chain);
  REQUIRE(formats::WriteSubjectPublicKeyInfo(formats::ReadPublicKey(*blocks[0].bytes).value()) ==
          info);
  REQUIRE(pkcs11::ObjectsOf("a", 1, "ed25519", Zeros(32), *chain).size() <= 2 + blocks.size());
  return true;
}

Seeds CertificateSeeds() {
  return {SeedCertificate(), std::string(*formats::FindPemBlocks(SeedCertificate())[0].bytes)};
}

const Target kCertificates("certificates", 3000, CertificateSeeds, RunCertificates);

}  // namespace
}  // namespace curvet::fuzz
