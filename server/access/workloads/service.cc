#include "access/workloads/service.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "access/workloads/spec.h"
#include "access/workloads/tokens.h"
#include "base/log.h"
#include "rpc/paging.h"
#include "rpc/timestamp.h"

namespace curvet::workloads {
namespace {

using store::Transaction;

constexpr size_t kRoleKeySize = 32;

absl::Status CheckName(std::string_view field, std::string_view name) {
  if (IsRoleName(name)) return absl::OkStatus();
  return InvalidField(field, "must be 1 to 64 letters, digits, dots, underscores and hyphens");
}

absl::Status NoSuchRole(std::string_view field) {
  return Error(absl::StatusCode::kNotFound, "ROLE_NOT_FOUND",
               "no role within the caller's rights has that name", field);
}

void SetRole(v1::Role* out, const rows::Role& role) {
  const rows::ApiToken& token = role.token;
  out->set_name(role.name);
  *out->mutable_spec() = role.spec;
  out->set_id(token.id);
  out->set_maker(token.maker);
  out->set_held(token.held && token.revoke_time == store::kNever);
  SetTimestamp(out->mutable_create_time(), token.create_time);
  if (token.expire_time != store::kNever)
    SetTimestamp(out->mutable_expire_time(), token.expire_time);
  if (token.revoke_time != store::kNever)
    SetTimestamp(out->mutable_revoke_time(), token.revoke_time);
}

// For the audit log, where the role's token has an entry with its rights.
std::string Describe(const rows::Role& role) {
  const v1::RoleSpec& spec = role.spec;
  std::string text = absl::StrCat(role.token.id, ", issuer ", JsonString(spec.issuer()),
                                  spec.jwks().empty() ? "" : " with given keys", ", audience ",
                                  JsonString(spec.audience()));
  for (const v1::BoundClaim& claim : spec.claims()) {
    std::vector<std::string> patterns;
    for (const std::string& value : claim.values()) patterns.push_back(JsonString(value));
    for (const std::string& prefix : claim.prefixes()) patterns.push_back(JsonString(prefix + "*"));
    absl::StrAppend(&text, ", ", claim.name(), " ", absl::StrJoin(patterns, " or "));
  }
  return text;
}

class WorkloadService {
 public:
  WorkloadService(Host& host, ApiTokens& tokens, Roles& roles, Issuers& issuers, Exchange& exchange)
      : store_(host.store()),
        max_page_(host.limits().page_items),
        tokens_(tokens),
        roles_(roles),
        issuers_(issuers),
        exchange_(exchange) {}

  void Register(Host& host) {
    host.Rpc("WorkloadService/Login", kWorkloadLogin, this, &WorkloadService::Login);
    host.Rpc("WorkloadService/ExplainLogin", kWaitsForDisk, this, &WorkloadService::ExplainLogin);
    host.Rpc("WorkloadService/CreateRole", kSlow, this, &WorkloadService::CreateRole);
    host.Rpc("WorkloadService/GetRole", kWaitsForDisk, this, &WorkloadService::GetRole);
    host.Rpc("WorkloadService/ListRoles", kSlow, this, &WorkloadService::ListRoles);
    host.Rpc("WorkloadService/DeleteRole", kUrgent, this, &WorkloadService::DeleteRole);
  }

 private:
  absl::StatusOr<v1::LoginResponse> Login(const Caller& caller, const v1::LoginRequest& request) {
    ASSIGN_OR_RETURN(const WorkloadToken token,
                     exchange_.Login(caller, request.role(), request.jwt()));
    v1::LoginResponse response;
    response.set_secret(token.secret);
    response.set_token_id(token.id);
    SetTimestamp(response.mutable_expire_time(), token.expire_time);
    const timespec lifetime = absl::ToTimespec(token.lifetime);
    response.mutable_lifetime()->set_seconds(lifetime.tv_sec);
    response.mutable_lifetime()->set_nanos(static_cast<int32_t>(lifetime.tv_nsec));
    return response;
  }

  absl::StatusOr<v1::ExplainLoginResponse> ExplainLogin(const Caller& caller,
                                                        const v1::ExplainLoginRequest& request) {
    if (request.jwt().empty()) return InvalidField("jwt", "is required");
    RETURN_IF_ERROR(CheckName("role", request.role()));
    ASSIGN_OR_RETURN(const std::shared_ptr<const Role> role, roles_.ByName(request.role()));
    if (!role || !IsWithin(caller, role->token)) return NoSuchRole("role");
    ASSIGN_OR_RETURN(const absl::Time now, store_.CachedNow());
    const absl::StatusOr<Exchange::Verdict> verdict = exchange_.Judge(*role, request.jwt(), now);
    v1::ExplainLoginResponse response;
    if (!verdict.ok()) {
      const std::string problem = issuers_.ProblemOf(role->spec);
      response.set_refusal("cannot get the issuer's keys: " +
                           (problem.empty() ? "it has not answered yet" : problem));
    } else if (verdict->refusal.empty()) {
      response.set_token_id(TokenIdOf(*role, verdict->subject));
    } else {
      response.set_refusal(verdict->refusal);
    }
    return response;
  }

  absl::StatusOr<v1::CreateRoleResponse> CreateRole(const Caller& caller,
                                                    const v1::CreateRoleRequest& request) {
    RETURN_IF_ERROR(CheckName("name", request.name()));
    if (request.replace()) RETURN_IF_ERROR(caller.CheckPermission("workloads.delete"));
    rows::Role role{request.name(), {}, RandomSecret(kRoleKeySize), {}};
    ASSIGN_OR_RETURN(role.spec, CheckSpec(request.spec()));
    const v1::RoleSpec& spec = role.spec;
    const std::string description = "workload role " + role.name;
    const TokenOrder order{.description = description,
                           .actions = {spec.actions().begin(), spec.actions().end()},
                           .key_prefixes = {spec.key_prefixes().begin(), spec.key_prefixes().end()},
                           .lifetime = std::nullopt,
                           .request_id = ""};

    v1::CreateRoleResponse response;
    RETURN_IF_ERROR(store_.Write(store::Scope::Everything(), [&](Transaction& tx) -> absl::Status {
      RETURN_IF_ERROR(RereadCaller(tx, caller).status());
      ASSIGN_OR_RETURN(const std::optional<rows::Role> old, rows::FindRole(tx, role.name));
      if (old && old->token.revoke_time != store::kNever) {
        RETURN_IF_ERROR(rows::DeleteRole(tx, *old));
      } else if (old && old->token.maker == MakerId(caller) && !EndOf(*old, tx.now()) &&
                 old->spec.SerializeAsString() == spec.SerializeAsString()) {
        SetRole(response.mutable_role(), *old);
        return absl::OkStatus();
      } else if (old) {
        if (!request.replace() || !IsWithin(caller, old->token)) {
          return Error(absl::StatusCode::kAlreadyExists, "ROLE_EXISTS",
                       "another role has that name; a token with its rights can replace it",
                       "name");
        }
        RETURN_IF_ERROR(Delete(tx, caller, *old));
      }
      ASSIGN_OR_RETURN(role.token, tokens_.AddForRole(tx, caller, order));
      tx.Audit({std::string(caller.id()), "workload.create", role.name, Describe(role)});
      SetRole(response.mutable_role(), role);
      return rows::InsertRole(tx, role);
    }));
    if (spec.jwks().empty()) issuers_.KeepFresh(spec);
    return response;
  }

  absl::StatusOr<v1::GetRoleResponse> GetRole(const Caller& caller,
                                              const v1::GetRoleRequest& request) {
    ASSIGN_OR_RETURN(const rows::Role role, store_.ReadValue([&](Transaction& tx) {
      return Require(tx, caller, request.name());
    }));
    v1::GetRoleResponse response;
    SetRole(response.mutable_role(), role);
    if (role.spec.jwks().empty()) response.set_issuer_problem(issuers_.ProblemOf(role.spec));
    return response;
  }

  absl::StatusOr<v1::ListRolesResponse> ListRoles(const Caller& caller,
                                                  const v1::ListRolesRequest& request) {
    ASSIGN_OR_RETURN(const Page page, Page::Of(request, max_page_));
    if (!page.after.empty() && !IsRoleName(page.after)) return BadPageToken();
    std::vector<rows::Role> found;
    RETURN_IF_ERROR(store_.Read([&](Transaction& tx) -> absl::Status {
      found.clear();
      ASSIGN_OR_RETURN(const std::vector<std::string> ids, rows::ListRoleIds(tx, page.after));
      for (size_t i = 0; i < ids.size() && found.size() <= page.size; i++) {
        ASSIGN_OR_RETURN(std::optional<rows::Role> role, rows::FindRoleById(tx, ids[i]));
        if (!role || !IsWithin(caller, role->token)) continue;
        role->spec.clear_jwks();
        role->spec.clear_ca_certificates();
        found.push_back(*role);
      }
      return absl::OkStatus();
    }));
    v1::ListRolesResponse response;
    response.set_next_page_token(page.Cut(found, &rows::Role::name));
    for (const rows::Role& role : found) SetRole(response.add_roles(), role);
    return response;
  }

  absl::StatusOr<v1::DeleteRoleResponse> DeleteRole(const Caller& caller,
                                                    const v1::DeleteRoleRequest& request) {
    RETURN_IF_ERROR(store_.Write(store::Scope::Everything(), [&](Transaction& tx) -> absl::Status {
      ASSIGN_OR_RETURN(const rows::Role role, Require(tx, caller, request.name()));
      return Delete(tx, caller, role);
    }));
    return v1::DeleteRoleResponse();
  }

  static absl::StatusOr<rows::Role> Require(Transaction& tx, const Caller& caller,
                                            std::string_view name) {
    RETURN_IF_ERROR(CheckName("name", name));
    ASSIGN_OR_RETURN(std::optional<rows::Role> role, rows::FindRole(tx, name));
    if (!role || !IsWithin(caller, role->token)) return NoSuchRole("name");
    return *std::move(role);
  }

  absl::Status Delete(Transaction& tx, const Caller& caller, const rows::Role& role) {
    RETURN_IF_ERROR(tokens_.Revoke(tx, caller, role.token.id, true).status());
    tx.Audit({std::string(caller.id()), "workload.delete", role.name, role.token.id});
    return rows::DeleteRole(tx, role);
  }

  store::Store& store_;
  const uint32_t max_page_;
  ApiTokens& tokens_;
  Roles& roles_;
  Issuers& issuers_;
  Exchange& exchange_;
};

}  // namespace

void Serve(Host& host, ApiTokens& tokens, Roles& roles, Issuers& issuers, Exchange& exchange) {
  host.Make<WorkloadService>(host, tokens, roles, issuers, exchange).Register(host);
}

}  // namespace curvet::workloads
