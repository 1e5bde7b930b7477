#pragma once

#include <string>
#include <string_view>

#include "base/errors.h"

namespace curvet {

inline absl::Status CheckSize(std::string_view field, std::string_view bytes, size_t size) {
  if (bytes.size() == size) return absl::OkStatus();
  return InvalidField(field, "must have " + std::to_string(size) + " bytes");
}

inline absl::Status InvalidPoint(std::string_view field) {
  return Error(absl::StatusCode::kInvalidArgument, "INVALID_POINT",
               std::string(field) + " holds an invalid group element, or the identity", field);
}

}  // namespace curvet
