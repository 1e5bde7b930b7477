// gRPC's reflection and health services, as bytes in and out. The library's own reflection does
// not see methods that are served generically.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace curvet {

enum class StandardMethod { kNone, kReflection, kHealthCheck, kHealthWatch };

StandardMethod StandardMethodAt(std::string_view path);

// `services` are the full names of curvet's own; they are all healthy when the server is `ready`.
absl::StatusOr<std::string> AnswerStandardMethod(StandardMethod method, const std::string& request,
                                                 const std::vector<std::string>& services,
                                                 bool ready);

}  // namespace curvet
