#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace curvet {

// `check` is given the size as it grows, 16 KiB at a time, and its failure stops the work.
// Fails with INVALID_ARGUMENT (MALFORMED_REQUEST) unless `bytes` is one whole gzip member.
absl::StatusOr<std::string> Gunzip(std::string_view bytes,
                                   absl::FunctionRef<absl::Status(size_t)> check);

}  // namespace curvet
