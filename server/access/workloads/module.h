#pragma once

#include <stop_token>

#include "access/module.h"
#include "access/workloads/login.h"

namespace curvet {

// Roles, by which pods and CI jobs exchange their platforms' JWTs for API tokens.
class WorkloadsModule final : public Module {
 public:
  // FetchDocument of outbox/couriers.h, which is not below this folder.
  using Fetch = absl::StatusOr<std::string> (*)(const std::string& url, const std::string& ca_pem,
                                                size_t limit, const std::stop_token& stop);

  // `own_issuers` are the settings that give the `iss` of this deployment's own JWTs.
  WorkloadsModule(AccessModule& access, Fetch fetch, std::vector<const std::string*> own_issuers)
      : access_(access), fetch_(fetch), own_issuers_(std::move(own_issuers)) {}

  absl::Status Install(Host& host) override;

  // It exists once the module is installed.
  WorkloadLogin& login() const { return *login_; }

 private:
  AccessModule& access_;
  const Fetch fetch_;
  const std::vector<const std::string*> own_issuers_;
  WorkloadLogin* login_ = nullptr;
};

}  // namespace curvet
