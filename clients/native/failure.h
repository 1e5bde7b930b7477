#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace curvet::native {

// What this library throws. The message is for people; branch on `reason`.
struct Failure : std::runtime_error {
  explicit Failure(const std::string& message, std::string stable_reason = "BAD_INPUT",
                   bool refuted = false)
      : std::runtime_error(message), reason(std::move(stable_reason)), does_not_verify(refuted) {}

  std::string reason;            // the server's, if it gave one
  bool does_not_verify;          // A proof, password or PIN was checked, and is wrong.
  bool transient = false;        // The server is out of reach or overloaded.
  bool unauthenticated = false;  // The server did not accept the credential.
};

template <class T>
T OrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw Failure(std::string(result.status().message()));
  return *std::move(result);
}

}  // namespace curvet::native
