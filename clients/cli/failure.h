#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "command.h"

namespace curvet::cli {

// Ends the command: main prints it and exits.
struct Failure : std::runtime_error {
  explicit Failure(const std::string& message, std::string stable_reason = "BAD_INPUT",
                   Exit exit_code = Exit::kError)
      : std::runtime_error(message), reason(std::move(stable_reason)), exit(exit_code) {}

  std::string reason;  // the server's, if it gave one
  Exit exit;
  bool transient = false;  // The server is out of reach or overloaded.
};

template <class T>
T OrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw Failure(std::string(result.status().message()));
  return *std::move(result);
}

}  // namespace curvet::cli
