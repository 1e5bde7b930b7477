// The tokens that roles give. Each holds its subject and its times, under a MAC with its role's
// key. So none is stored, however many logins there are, and all end with the role.
#pragma once

#include "access/workloads/login.h"
#include "access/workloads/roles.h"

namespace curvet::workloads {

inline constexpr std::string_view kTokenPrefix = "cvw_";

std::string TokenIdOf(const Role& role, std::string_view subject);

WorkloadToken IssueToken(const Role& role, std::string_view subject, absl::Time now);

// For the bearer tokens that start with kTokenPrefix.
class WorkloadCredential final : public CredentialKind {
 public:
  WorkloadCredential(store::Store& store, Roles& roles) : store_(store), roles_(roles) {}

  bool Serves(std::string_view permission) const override {
    return !IsAccountPermission(permission);
  }
  absl::StatusOr<Caller> Identify(std::string_view bearer_token,
                                  std::string_view permission) override;
  bool Recognizes(std::string_view bearer_token) override;
  std::string IdOf(std::string_view bearer_token) override;

 private:
  store::Store& store_;
  Roles& roles_;
};

}  // namespace curvet::workloads
