// Logging in with a platform's JWT, and keeping the token. It starts no thread, and works in a
// forked child. Errors throw Failure.
#pragma once

#include <chrono>
#include <string>

#include "absl/functional/function_ref.h"
#include "clients/native/target.h"

namespace curvet::native {

struct WorkloadToken {
  std::string secret;
  std::chrono::seconds lifetime;
};

// Whether the options ask for a workload login. Throws if they ask for half of one, or give a token
// too.
bool IsWorkload(const Options& options);

// The JWT as its file has it now. `is_private` says that it will travel by TLS or on loopback.
std::string ReadJwt(const Options& options, bool is_private);

// Gives `call` a token of the options' role at `server`, which the whole process shares. If the
// server says that the token has ended, it has done nothing, and `call` runs once more with a new
// one.
void CallAsWorkload(const Options& options, const std::string& server,
                    absl::FunctionRef<WorkloadToken()> log_in,
                    absl::FunctionRef<void(const std::string& token)> call);

}  // namespace curvet::native
