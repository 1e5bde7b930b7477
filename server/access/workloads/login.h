// What a face needs to log a workload in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "rpc/caller.h"

namespace curvet {

struct WorkloadToken {
  std::string secret;
  std::string id;       // "workload:ROLE:SUBJECT"
  std::string subject;  // the JWT's `sub`
  std::vector<std::string> actions;
  absl::Time expire_time;
  absl::Duration lifetime;  // from now until then
};

class WorkloadLogin {
 public:
  virtual ~WorkloadLogin() = default;

  // WorkloadService/Login, for a handler with the policy kWorkloadLogin.
  virtual absl::StatusOr<WorkloadToken> Login(const Caller& caller, std::string_view role,
                                              std::string_view jwt) = 0;
};

}  // namespace curvet
