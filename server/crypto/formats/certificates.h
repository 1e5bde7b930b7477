#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace curvet::formats {

// The certificates of a PEM or DER file, in any order, as PEM: first that of `public_key`, a
// SubjectPublicKeyInfo, and then the issuer of each. Faults are as in key_file.h. Dates are not
// checked, and nothing is trusted.
absl::StatusOr<std::string> ReadCertificateChain(std::string_view file,
                                                 std::string_view public_key);

}  // namespace curvet::formats
