// Flags override CURVET_* variables, which override the TOML file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/config.h"

namespace curvet {

using Environment = std::map<std::string, std::string>;

// `arguments` leaves out the program's name. An empty variable counts as unset.
absl::StatusOr<Config> LoadConfig(const std::vector<std::string>& arguments,
                                  const Environment& environment);

// The text of --help.
std::string Usage(const std::string& program);

}  // namespace curvet
