// Health, logging in, and what a token may ask about itself.
#include "absl/time/clock.h"
#include "access/api_tokens.h"
#include "base/text.h"
#include "faces/vault/handlers.h"

namespace curvet::vault {
namespace {

// A server that is not ready serves no key, which is what sealed means to Vault's clients.
Json StateOf(const Call& call) {
  return {{"initialized", true},
          {"sealed", !call.host.CheckReady().ok()},
          {"version", CURVET_VERSION},
          {"cluster_name", "curvet"}};
}

// To Vault's clients, 0 seconds means for ever.
int64_t LeaseOf(absl::Duration left) { return std::max<int64_t>(absl::ToInt64Seconds(left), 1); }

struct OwnToken {
  rows::ApiToken stored;
  std::string secret;  // `vault login` keeps the one that the reply names
  bool expires;
  int64_t lifetime, left;  // in seconds; 0 if it does not expire
};

absl::StatusOr<OwnToken> ReadOwnToken(const Call& call) {
  std::string secret = call.request.Header(kTokenHeader);
  if (secret.empty()) secret = call.request.Header("authorization").substr(sizeof "Bearer");
  return call.host.store().ReadValue([&](store::Transaction& tx) -> absl::StatusOr<OwnToken> {
    ASSIGN_OR_RETURN(const rows::ApiToken token, RereadCaller(tx, call.caller));
    const bool expires = token.expire_time != store::kNever;
    const auto since = [&](absl::Time start) {
      return expires ? LeaseOf(token.expire_time - start) : 0;
    };
    return OwnToken{token, std::string(Trim(secret)), expires, since(token.create_time),
                    since(tx.now())};
  });
}

HttpResponse AuthOf(const std::string& secret, const std::string& id,
                    const std::vector<std::string>& actions, const Json& metadata, int64_t lease) {
  return Wrapped({{"client_token", secret},
                  {"accessor", id},
                  {"policies", actions},
                  {"token_policies", actions},
                  {"metadata", metadata},
                  {"lease_duration", lease},
                  {"renewable", true},
                  {"entity_id", ""},
                  {"token_type", "service"},
                  {"orphan", false},
                  {"mfa_requirement", nullptr},
                  {"num_uses", 0}},
                 200, "auth");
}

}  // namespace

// The other options are for states that curvet is never in, such as standby.
Reply Health(Call& call) {
  Json state = StateOf(call);
  const bool sealed = state["sealed"];
  const char* option = sealed ? "sealedcode" : "activecode";
  ASSIGN_OR_RETURN(const uint32_t status, call.options.Number(option, sealed ? 503 : 200));
  if (status < 200 || status > 999) return InvalidField(option, "must be from 200 to 999");
  if (status == 204 || status == 304) return HttpResponse{static_cast<int>(status)};
  state.update({{"standby", false},
                {"performance_standby", false},
                {"replication_performance_mode", "disabled"},
                {"replication_dr_mode", "disabled"},
                {"server_time_utc", absl::ToUnixSeconds(absl::Now())}});
  return Bare(state, static_cast<int>(status));
}

Reply SealStatus(Call& call) {
  Json state = StateOf(call);
  state.update(
      {{"type", "curvet"},
       {"t", 0},
       {"n", 0},
       {"progress", 0},
       {"nonce", ""},
       {"migration", false},
       {"recovery_seal", false},
       {"storage_type", call.host.store().config().database.empty() ? "sqlite" : "postgresql"}});
  return Bare(state);
}

Reply Leader(Call& /*call*/) {
  return Bare({{"ha_enabled", false}, {"is_self", false}, {"leader_address", ""}});
}

Reply LogIn(Call& call) {
  // Proxies log URLs.
  if (!call.request.query.empty()) return InvalidField("jwt", "and role belong in the body");
  RETURN_IF_ERROR(call.options.Only({"role", "jwt"}));
  const std::string role(call.options.Text("role"));
  ASSIGN_OR_RETURN(const WorkloadToken token,
                   call.workloads.Login(call.caller, role, call.options.Text("jwt")));
  return AuthOf(token.secret, token.id, token.actions, {{"role", role}}, LeaseOf(token.lifetime));
}

Reply LookUpToken(Call& call) {
  RETURN_IF_ERROR(call.options.Only({}));
  ASSIGN_OR_RETURN(const OwnToken token, ReadOwnToken(call));
  const rows::ApiToken& stored = token.stored;
  return Wrapped({{"id", token.secret},
                  {"accessor", stored.id},
                  {"display_name", stored.description},
                  {"policies", stored.actions},
                  {"meta", nullptr},
                  {"creation_time", absl::ToUnixSeconds(stored.create_time)},
                  {"issue_time", Rfc3339(stored.create_time)},
                  {"expire_time", token.expires ? Json(Rfc3339(stored.expire_time)) : Json()},
                  {"creation_ttl", token.lifetime},
                  {"explicit_max_ttl", token.lifetime},
                  {"ttl", token.left},
                  {"renewable", token.expires},
                  {"num_uses", 0},
                  {"orphan", stored.maker.empty()},
                  {"entity_id", ""},
                  {"path", "auth/token/create"},
                  {"type", "service"}});
}

// A token's end is fixed, as with Vault's explicit_max_ttl. So this only says how long is left.
Reply RenewToken(Call& call) {
  RETURN_IF_ERROR(call.options.Only({"increment"}));
  ASSIGN_OR_RETURN(const OwnToken token, ReadOwnToken(call));
  if (!token.expires) {
    return Error(absl::StatusCode::kFailedPrecondition, "TOKEN_NOT_RENEWABLE",
                 "lease is not renewable: the token never expires");
  }
  return AuthOf(token.secret, token.stored.id, token.stored.actions, nullptr, token.left);
}

}  // namespace curvet::vault
