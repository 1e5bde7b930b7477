#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "native.h"

namespace curvet::cli {

// What --key-prefix and --all-keys ask for, of a token or a role.
inline std::vector<std::string> KeyPrefixesOf(std::vector<std::string> prefixes, bool all_keys) {
  // An unset shell variable must not open every key.
  if (std::ranges::count(prefixes, "") > 0)
    throw Failure("--key-prefix is empty; for every key, give --all-keys", "BAD_USAGE");
  if (all_keys) prefixes.emplace_back();
  return prefixes;
}

}  // namespace curvet::cli
