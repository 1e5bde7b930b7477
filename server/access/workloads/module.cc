#include "access/workloads/module.h"

#include "access/workloads/service.h"
#include "access/workloads/tokens.h"

namespace curvet {
namespace {

// So a login seldom waits for an issuer, and a flood cannot keep a role's tokens from being known.
absl::Status KeepRolesAtHand(store::Store& store, workloads::Roles& roles,
                             workloads::Issuers& issuers) {
  ASSIGN_OR_RETURN(const absl::Time now, store.CachedNow());
  ASSIGN_OR_RETURN(const std::vector<std::string> ids, store.ReadValue([](store::Transaction& tx) {
    return rows::ListRoleIds(tx, "");
  }));
  absl::Status status;
  for (const std::string& id : ids) {
    const workloads::Roles::Found found = roles.ById(id);
    status.Update(found.status());
    const std::shared_ptr<const workloads::Role> role = found.value_or(nullptr);
    if (role && !role->given_keys && !workloads::EndOf(*role, now)) issuers.KeepFresh(role->spec);
  }
  issuers.Prune();
  return status;
}

}  // namespace

absl::Status WorkloadsModule::Install(Host& host) {
  store::Store& store = host.store();
  std::vector<std::string> own_issuers;
  own_issuers.reserve(own_issuers_.size());
  for (const std::string* issuer : own_issuers_) own_issuers.push_back(*issuer);

  auto& roles = host.Make<workloads::Roles>(store);
  auto& issuers = host.Make<workloads::Issuers>(fetch_);
  auto& exchange = host.Make<workloads::Exchange>(store, roles, issuers, std::move(own_issuers));
  auto& tokens = host.Make<ApiTokens>(store, host, host.limits(), access_.enders());
  login_ = &exchange;
  access_.AcceptAlso(workloads::kTokenPrefix,
                     host.Make<workloads::WorkloadCredential>(store, roles));
  workloads::Serve(host, tokens, roles, issuers, exchange);

  const auto keep = [&store, &roles, &issuers] { return KeepRolesAtHand(store, roles, issuers); };
  keep().IgnoreError();  // One damaged row must not stop the start. The next run reports it.
  host.Every(std::chrono::minutes(1), "cannot read the workload roles", keep);
  return absl::OkStatus();
}

}  // namespace curvet
