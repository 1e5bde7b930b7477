// Key files of every format. The seeds are in keys/, and guard nothing.
#include <filesystem>
#include <set>

#include "base/text.h"
#include "crypto/formats/der.h"
#include "crypto/formats/json_keys.h"
#include "crypto/formats/limits.h"
#include "crypto/formats/pem.h"
#include "fuzz/fuzz.h"

namespace curvet::fuzz {
namespace {

using formats::Key;

absl::StatusOr<Key> ReadKeyFile(
    std::string_view file, bool is_private,
    decltype(&formats::ReadPrivateKey) read_private = formats::ReadPrivateKey) {
  KeyFileLimits limits;  // The costs of the seeds, so that no input is slow.
  limits.scrypt_cost = 16;
  limits.pbkdf2_rounds = 2;
  limits.bcrypt_rounds = 1;
  absl::StatusOr<Key> key =
      is_private ? read_private(file, {"passphrase", limits}) : formats::ReadPublicKey(file);
  REQUIRE(key.ok() || absl::IsInvalidArgument(key.status()));
  return key;
}

// What the server would export for the key reads back as that key.
void CheckExports(const Key& key) {
  const std::string der =
      formats::WriteSubjectPublicKeyInfo({.type = key.type, .public_key = key.public_key});
  if (der.empty()) return;  // It has no public part, or a bad one; the algorithms judge that.
  const absl::StatusOr<Key> exported = ReadKeyFile(formats::WritePem("PUBLIC KEY", der), false);
  REQUIRE(exported.ok() && exported->type == key.type);
  REQUIRE(formats::WriteSubjectPublicKeyInfo(*exported) == der);
  const absl::StatusOr<std::string> jwk = formats::WritePublicJwk(*exported, "kid", "");
  REQUIRE(jwk.ok());
  const absl::StatusOr<Key> again = ReadKeyFile(*jwk, false);
  REQUIRE(again.ok() && again->type == key.type);
  REQUIRE(key.pss_only || formats::WriteSubjectPublicKeyInfo(*again) == der);
}

// Mutations of base64 seldom keep its bytes in step, so the fuzzer may also have them armoured.
constexpr const char* kLabels[] = {"", "PRIVATE KEY", "OPENSSH PRIVATE KEY", "PUBLIC KEY"};

bool RunKeyFile(std::string_view input) {
  const bool is_private = TakeChoice(input, 2) == 1;
  const std::string_view label = kLabels[TakeChoice(input, std::size(kLabels))];
  const Secret file = label.empty() ? Secret(input) : formats::WritePem(label, input);
  const absl::StatusOr<Key> key = ReadKeyFile(file, is_private);
  if (is_private && label.empty()) ReadKeyFile(file, true, formats::ReadSecretKey).IgnoreError();
  if (!key.ok()) return false;
  REQUIRE(is_private || key->private_key.empty());
  if (key->type != KeyType::kOpaque) CheckExports(*key);
  return key->type != KeyType::kOpaque || key->from_keystore || key->private_key.size() == 32;
}

Seeds KeyFileSeeds() {
  const std::filesystem::directory_iterator files(CURVET_FUZZ_KEYS);
  Seeds seeds;
  for (const std::filesystem::path& path :
       std::set<std::filesystem::path>(begin(files), end(files))) {
    const std::string file = ReadFile(path, 1 << 12).value();
    const size_t is_private = path.filename().string().starts_with("private");
    seeds.push_back(Seed({is_private, 0}, file));
    for (const formats::PemBlock& block : formats::FindPemBlocks(file)) {
      if (!block.dek_info.empty()) continue;
      const size_t label = block.label == kLabels[2] ? 2 : is_private ? 1 : 3;
      for (const size_t armour : {size_t{0}, label})
        seeds.push_back(Seed({is_private, armour}, *block.bytes));
    }
  }
  return seeds;
}

const Target kKeyFiles("key-files", 3000, KeyFileSeeds, RunKeyFile);

}  // namespace
}  // namespace curvet::fuzz
