#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace curvet {

// A way to hash to a curve.
struct Suite {
  std::string_view name;  // in RFC 9380's form
  // Returns the compressed point. `dst` is not empty.
  absl::StatusOr<std::string> (*hash)(std::string_view message, std::string_view dst);
};

// Fails with INVALID_ARGUMENT (UNKNOWN_SUITE), and lists the known ones.
absl::StatusOr<const Suite*> FindSuite(std::string_view name);

}  // namespace curvet
