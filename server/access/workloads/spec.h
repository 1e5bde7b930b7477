// What a role may ask of a JWT, and whether a JWT meets that.
#pragma once

#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "crypto/jose/foreign.h"
#include "curvet/v1/workload.pb.h"

namespace curvet::workloads {

inline constexpr size_t kLargestDocument = 256 << 10;  // a JWKS, or an issuer's description
inline constexpr size_t kLongestSubject = 512;
// How far an issuer's clock, or another replica's idea of the time, may be ahead.
inline constexpr absl::Duration kClockSkew = absl::Minutes(1);

bool IsRoleName(std::string_view name);

// Refuses a spec that cannot work, or that plainly lets strangers in. Gives it as it is stored:
// with its defaults, and its files in a plain form. The rights are left to ApiTokens.
absl::StatusOr<v1::RoleSpec> CheckSpec(v1::RoleSpec spec);

// Why a JWT with these claims is not for the role, or "". It is for the operator.
std::string MismatchOf(const v1::RoleSpec& spec, const nlohmann::json& claims, absl::Time now);

}  // namespace curvet::workloads
