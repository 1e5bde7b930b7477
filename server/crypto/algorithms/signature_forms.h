#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace curvet {

// All that the server may have returned for the signature, HMAC or ciphertext in `file`, whatever
// its algorithm. The file holds raw bytes, hex, base64, "vault:vN:BASE64", a compact JWS, or a JSON
// reply with one of those. What cannot be such a value fails with INVALID_ARGUMENT, which names
// `field`.
absl::StatusOr<std::vector<std::string>> FormsOfSignature(std::string_view file,
                                                          bool may_be_ciphertext,
                                                          std::string_view field);

}  // namespace curvet
