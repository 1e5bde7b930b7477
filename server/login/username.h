#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/config.h"

namespace curvet {

// The one form in which a username is stored, looked up and counted: trimmed, case-folded and NFC.
// Refuses a name that is empty, too long, or holds a control, invisible or unassigned character.
// Unicode never changes this form for a character once it is assigned.
absl::StatusOr<std::string> NormaliseUsername(std::string_view username, const Limits& limits);

}  // namespace curvet
