// The two secrets that an operator keeps in files. Each is one word of ASCII, so it is read the
// same whatever an editor or a secrets manager adds: white space, quotes, a byte order mark,
// UTF-16.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/byte_strings.h"
#include "store/config.h"

namespace curvet::store {

std::filesystem::path AdminTokenPath(const Config& config);

// The text, or the file, holds 32 bytes as hex or base64.
std::optional<Secret> ParseMasterKey(std::string_view text);
absl::StatusOr<Secret> ReadMasterKey(const std::filesystem::path& path);

// Each creates the file, durably, unless the operator or a command that was cut short has left one.
absl::Status CreateUnlessPresent(const std::filesystem::path& path, const Secret& word);
absl::StatusOr<Secret> ReadOrCreateAdminToken(const std::filesystem::path& path);

// Both can be 64 hex digits. A token travels with every call, and its file is replaced by a reset.
absl::Status CheckNotAdminToken(const Config& config, std::string_view master_key);
// Fails if a new admin token would take the place of anything but a token.
absl::Status CheckAdminTokenReplaceable(const Config& config, std::string_view master_key);

}  // namespace curvet::store
