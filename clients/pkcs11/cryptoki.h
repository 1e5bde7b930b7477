// PKCS #11's types, and how the module fails.
#pragma once

#include <p11-kit/pkcs11.h>

#include <cstdio>
#include <string>

#include "absl/strings/escaping.h"

namespace curvet::pkcs11 {

// Thrown, as native::Failure is. A code tells a person little, so `why` goes to stderr.
struct Refusal {
  CK_RV code;
  std::string why{};
};

inline void Complain(const std::string& why) {
  if (!why.empty()) std::fprintf(stderr, "curvet-pkcs11: %s\n", absl::CHexEscape(why).c_str());
}

inline void Require(bool holds, CK_RV code, const char* why = "") {
  if (!holds) throw Refusal{code, why};
}

}  // namespace curvet::pkcs11
