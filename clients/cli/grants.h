// How a token's or a role's state and keys are shown.
#pragma once

#include <string>
#include <vector>

#include "times.h"

namespace curvet::cli {

template <class TokenOrRole>
std::string GrantStateOf(const TokenOrRole& grant) {
  if (grant.has_revoke_time()) return "revoked " + FormatTime(grant.revoke_time());
  if (grant.held()) return "held";
  return grant.has_expire_time() ? "until " + FormatTime(grant.expire_time()) : "no expiry";
}

inline std::vector<std::string> Starred(const auto& prefixes) {
  std::vector<std::string> patterns(prefixes.begin(), prefixes.end());
  for (std::string& pattern : patterns) pattern += '*';
  return patterns;
}

}  // namespace curvet::cli
