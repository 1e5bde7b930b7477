// Purposes, as KeyHandle takes them.
#pragma once

#include "crypto/algorithms/algorithm.h"

namespace curvet {

// Verifying too. A version keeps its signer and its verifier ready.
struct Signing {
  using Scheme = SignatureScheme;
  static constexpr std::string_view kName = "signatures";
  static const Scheme* Of(const Algorithm& algorithm) { return algorithm.signature_scheme(); }
};

struct SigningJwts {
  using Scheme = SignatureScheme;
  static constexpr std::string_view kName = "JWTs";
  static const Scheme* Of(const Algorithm& algorithm) {
    const Scheme* scheme = algorithm.signature_scheme();
    return scheme == nullptr || scheme->jws_name().empty() ? nullptr : scheme;
  }
};

}  // namespace curvet
