#include "store/secret_files.h"

#include <fcntl.h>
#include <algorithm>

#include "base/errors.h"
#include "base/hex_or_base64.h"
#include "store/file.h"
#include "store/keyring.h"

namespace curvet::store {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileSize = 4096;
constexpr size_t kMinTokenSize = 32;

Secret WithoutPadding(Secret text) {
  std::erase(text, '\0');
  constexpr const char* kPadding = " \t\r\n\"'\xEF\xBB\xBF\xFE\xFF\xC2\xA0\x1A";
  text.erase(text.find_last_not_of(kPadding) + 1);
  text.erase(0, text.find_first_not_of(kPadding));
  return text;
}

absl::StatusOr<Secret> ReadWord(const fs::path& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  ASSIGN_OR_RETURN(Secret text, file.Read(kMaxFileSize));
  return WithoutPadding(std::move(text));
}

bool IsOneWord(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

}  // namespace

absl::Status CreateUnlessPresent(const fs::path& path, const Secret& word) {
  std::error_code error;
  if (fs::exists(path, error)) return absl::OkStatus();
  return CreateFileAtomically(path, word + '\n');
}

fs::path AdminTokenPath(const Config& config) {
  return config.admin_token_file.empty() ? fs::path(config.data_dir) / "admin-token"
                                         : fs::path(config.admin_token_file);
}

std::optional<Secret> ParseMasterKey(std::string_view text) {
  std::optional<Secret> key = DecodeHexOrBase64<Secret>(WithoutPadding(Secret(text)));
  if (key && key->size() != Keyring::kKeySize) key.reset();
  return key;
}

absl::StatusOr<Secret> ReadMasterKey(const fs::path& path) {
  ASSIGN_OR_RETURN(const Secret text, ReadWord(path));
  if (std::optional<Secret> key = ParseMasterKey(text)) return *std::move(key);
  return absl::InvalidArgumentError(
      path.string() + " is not a master key: it must hold 32 bytes as hex or base64, and no more");
}

absl::StatusOr<Secret> ReadOrCreateAdminToken(const fs::path& path) {
  RETURN_IF_ERROR(CreateUnlessPresent(path, Secret(RandomToken("cvt_"))));
  absl::StatusOr<Secret> token = ReadWord(path);
  if (token.ok() && (token->size() < kMinTokenSize || !IsOneWord(*token))) {
    return absl::InvalidArgumentError(
        path.string() +
        " is not a token: it must hold one word of 32 or more ASCII characters. Remove the file to "
        "have one made");
  }
  return token;
}

absl::Status CheckNotAdminToken(const Config& config, std::string_view master_key) {
  const fs::path path = AdminTokenPath(config);
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return absl::OkStatus();  // a pipe can be read only once
  const absl::StatusOr<Secret> token = ReadMasterKey(path);
  if (!token.ok() || !curvet_equal(token->data(), master_key.data(), master_key.size())) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("the admin token's file " + path.string() +
                                    " holds the master key; the two must differ");
}

absl::Status CheckAdminTokenReplaceable(const Config& config, std::string_view master_key) {
  const fs::path path = AdminTokenPath(config);
  std::error_code error;
  if (!fs::exists(path, error)) return absl::OkStatus();
  if (fs::is_regular_file(path, error)) {
    ASSIGN_OR_RETURN(const Secret text, ReadWord(path));
    if (IsOneWord(text)) return CheckNotAdminToken(config, master_key);
  }
  return absl::FailedPreconditionError(
      path.string() +
      " is not a token's file, and is not replaced; move it away, or give another "
      "--admin-token-file");
}

}  // namespace curvet::store
