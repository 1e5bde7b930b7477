#include "faces/vault/module.h"

#include "base/text.h"
#include "faces/vault/handlers.h"

namespace curvet {
namespace vault {
namespace {

struct VaultRoute {
  const char* verbs;
  const char* pattern;  // after /v1/
  std::string_view permission;
  Policy policy;
  absl::StatusOr<HttpResponse> (*handler)(Call&);
};

constexpr const char* kWrite = "PUT,POST";
constexpr VaultRoute kVaultRoutes[] = {
    {"GET", "sys/health", kAnonymousPermission, kDocument, Health},
    {"GET", "sys/seal-status", kAnonymousPermission, kDocument, SealStatus},
    {"GET", "sys/leader", kAnonymousPermission, kDocument, Leader},
    {kWrite, "auth/jwt/login", kAnonymousPermission, kWorkloadLogin, LogIn},
    {kWrite, "auth/kubernetes/login", kAnonymousPermission, kWorkloadLogin, LogIn},
    {"GET,POST", "auth/token/lookup-self", kAnyTokenPermission, kWaitsForDisk, LookUpToken},
    {kWrite, "auth/token/renew-self", kAnyTokenPermission, kWaitsForDisk, RenewToken},
    {"GET,LIST", "transit/keys", "keys.read", kSlow, ListKeys},
    {"GET,LIST", "transit/keys/", "keys.read", kSlow, ListKeys},
    {"GET", "transit/keys/*", "keys.read", kWaitsForDisk, ReadKey},
    {kWrite, "transit/keys/*", kAnyTokenPermission, kSlow, WriteKey},
    {"DELETE", "transit/keys/*", "keys.delete", kSlow, DeleteKey},
    {"GET", "transit/export/*", kAnyTokenPermission, kSlow, ExportKey},
    {kWrite, "transit/sign/*", "keys.sign", kQuick, Sign},
    {kWrite, "transit/verify/*", "keys.verify", kQuick, Verify},
    {kWrite, "transit/hmac/*", "keys.mac", kQuick, ComputeHmac},
    {kWrite, "transit/encrypt/*", "keys.encrypt", kQuick, Encrypt},
    {kWrite, "transit/decrypt/*", "keys.decrypt", kQuick, Decrypt},
    {kWrite, "transit/rewrap/*", "keys.rewrap", kQuick, Rewrap},
    {kWrite, "transit/datakey/*", "keys.encrypt", kQuick, MakeDataKey},
};

HttpResponse SayItIsOff(const HttpRequest& /*request*/, const absl::Status& /*status*/) {
  return Bare({{"errors", {"curvet serves Vault's API only with the setting vault_api"}}}, 404);
}

// /v1/transit/OPERATION/NAME, where two operations put a kind before the name.
std::string KeyInPath(const HttpRequest& request) {
  const std::vector<std::string> path = SegmentsOf(request.path);
  if (path.size() < 5 || path[2] != "transit") return "";
  const size_t place = path[3] == "export" || path[3] == "datakey" ? 5 : 4;
  return place < path.size() ? path[place] : "";
}

void Serve(Host& host, const KeyParts& parts, WorkloadLogin& workloads, bool enabled) {
  host.Speak(
      {"/v1/", kTokenHeader, enabled ? Refusal : SayItIsOff, /*is_public=*/false, KeyInPath});
  if (!enabled) return;
  for (const VaultRoute& route : kVaultRoutes) {
    const std::string pattern = std::string("/v1/") + route.pattern;
    const size_t fixed = pattern.size() - (pattern.ends_with('*') ? 1 : 0);
    const auto handle = [&, fixed](const Caller& caller, const HttpRequest& request,
                                   std::string_view body) -> absl::StatusOr<HttpResponse> {
      RETURN_IF_ERROR(CheckHeaders(request));
      ASSIGN_OR_RETURN(Options options, Options::Of(request, body, host.limits()));
      Call call{parts,
                workloads,
                host,
                caller,
                request,
                SegmentsOf(request.path.substr(fixed)),
                std::move(options)};
      return route.handler(call);
    };
    for (const std::string& verb : SplitList(route.verbs)) {
      host.Route(verb, pattern, route.permission, route.policy, handle);
    }
  }
}

}  // namespace
}  // namespace vault

absl::Status VaultModule::Install(Host& host) {
  vault::Serve(host, keys_.parts(), workloads_.login(), enabled_);
  return absl::OkStatus();
}

}  // namespace curvet
