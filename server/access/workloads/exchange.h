#pragma once

#include <set>

#include "access/workloads/issuers.h"
#include "access/workloads/login.h"
#include "access/workloads/roles.h"

namespace curvet::workloads {

// Gives tokens for JWTs, and records that within bounds.
class Exchange final : public WorkloadLogin {
 public:
  // JWTs of `own_issuers` are refused, whatever a role says.
  Exchange(store::Store& store, Roles& roles, Issuers& issuers,
           std::vector<std::string> own_issuers)
      : store_(store), roles_(roles), issuers_(issuers), own_issuers_(std::move(own_issuers)) {}

  absl::StatusOr<WorkloadToken> Login(const Caller& caller, std::string_view role_name,
                                      std::string_view jwt) override;

  struct Verdict {
    std::string refusal;  // for the operator; empty if the JWT is taken
    std::string subject = {};
    std::string jwt_id = {};
  };
  absl::StatusOr<Verdict> Judge(const Role& role, std::string_view text, absl::Time now);

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status Refuse(const Caller& caller, std::string_view role_name, std::string_view cause);
  absl::Status Audit(const Caller& caller, const Role& role, const Verdict& verdict);

  store::Store& store_;
  Roles& roles_;
  Issuers& issuers_;
  const std::vector<std::string> own_issuers_;

  std::mutex mutex_;
  Clock::time_point hour_end_;
  std::map<std::string, std::set<std::string>> audited_;  // in this hour: by role's ID, subjects
  Clock::time_point minute_end_;
  int refusals_logged_ = 0;  // in this minute
};

}  // namespace curvet::workloads
