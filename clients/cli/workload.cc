// curvet workload
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "curvet/v1/workload.pb.h"
#include "grants.h"
#include "listing.h"
#include "rights.h"
#include "times.h"

namespace curvet::cli {
namespace {

struct RoleOptions {
  std::string name, issuer, audience, jwks_file, ca_file, token_lifetime, jwt_file;
  std::vector<std::string> claims, claim_prefixes, actions, key_prefixes;
  bool all_keys = false, replace = false;
};

std::string ReadRoleText(const std::string& path, const char* what) {
  std::string text = NormalizeText(ReadMessages(path, false).front());
  // An empty file must not pass for the option's absence.
  if (Trim(text).empty() || !IsUtf8(text) || text.find('\0') != std::string::npos) {
    throw Failure(absl::StrCat(path, " is empty or is not text; it should hold ", what),
                  "BAD_USAGE");
  }
  return text;
}

void BindClaim(v1::RoleSpec& spec, const std::string& binding, bool is_prefix) {
  const size_t equals = binding.find('=');
  if (equals == std::string::npos) {
    throw Failure(is_prefix ? "--claim-prefix takes NAME=PREFIX" : "--claim takes NAME=VALUE",
                  "BAD_USAGE");
  }
  const std::string name = binding.substr(0, equals);
  auto& claims = *spec.mutable_claims();
  const auto found = std::find_if(claims.begin(), claims.end(),
                                  [&](const v1::BoundClaim& each) { return each.name() == name; });
  v1::BoundClaim& claim = found == claims.end() ? *claims.Add() : *found;
  claim.set_name(name);
  *(is_prefix ? claim.add_prefixes() : claim.add_values()) = binding.substr(equals + 1);
}

std::string DescribeRole(const v1::Role& role, const std::string& issuer_problem) {
  const v1::RoleSpec& spec = role.spec();
  std::vector<std::vector<std::string>> rows = {
      {"name", role.name()},
      {"state", GrantStateOf(role)},
      {"issuer", spec.issuer()},
      {"its keys", !spec.jwks().empty()     ? "given"
                   : issuer_problem.empty() ? "by discovery"
                                            : "cannot be fetched: " + issuer_problem},
      {"audience", spec.audience()}};
  for (const v1::BoundClaim& claim : spec.claims()) {
    std::vector<std::string> patterns = Starred(claim.prefixes());
    patterns.insert(patterns.begin(), claim.values().begin(), claim.values().end());
    rows.push_back({"claim", claim.name() + " = " + absl::StrJoin(patterns, " or ")});
  }
  rows.insert(rows.end(), {{"actions", absl::StrJoin(spec.actions(), ",")},
                           {"keys", absl::StrJoin(Starred(spec.key_prefixes()), ",")},
                           {"tokens last",
                            absl::FormatDuration(absl::Seconds(spec.token_lifetime().seconds()))},
                           {"ID", role.id()},
                           {"maker", role.maker()}});
  return Table(rows);
}

Exit CreateRole(const Context& context, const RoleOptions& options) {
  v1::CreateRoleRequest request;
  request.set_name(options.name);
  request.set_replace(options.replace);
  v1::RoleSpec& spec = *request.mutable_spec();
  spec.set_issuer(options.issuer);
  spec.set_audience(options.audience);
  for (const std::string& binding : options.claims) BindClaim(spec, binding, false);
  for (const std::string& binding : options.claim_prefixes) BindClaim(spec, binding, true);
  if (!options.jwks_file.empty()) spec.set_jwks(ReadRoleText(options.jwks_file, "a JWK Set"));
  if (!options.ca_file.empty()) {
    spec.set_ca_certificates(ReadRoleText(options.ca_file, "certificates in PEM"));
  }
  for (const std::string& action : ItemsOf(options.actions)) spec.add_actions(action);
  for (const std::string& prefix : KeyPrefixesOf(options.key_prefixes, options.all_keys)) {
    spec.add_key_prefixes(prefix);
  }
  if (!options.token_lifetime.empty()) {
    spec.mutable_token_lifetime()->set_seconds(
        SecondsIn("--token-lifetime", options.token_lifetime));
  }
  try {
    auto response =
        context.client.Call<v1::CreateRoleResponse>("WorkloadService/CreateRole", request);
    Print(context, response, DescribeRole(response.role(), ""));
  } catch (const Failure& failure) {
    if (failure.reason != "ROLE_EXISTS" || options.replace) throw;
    throw Failure(absl::StrCat(failure.what(), ", with --replace"), failure.reason);
  }
  return Exit::kOk;
}

Exit GetRole(const Context& context, const RoleOptions& options) {
  v1::GetRoleRequest request;
  request.set_name(options.name);
  auto response = context.client.Call<v1::GetRoleResponse>("WorkloadService/GetRole", request);
  Print(context, response, DescribeRole(response.role(), response.issuer_problem()));
  return Exit::kOk;
}

Exit ListRoles(const Context& context) {
  auto all =
      AllPages<v1::ListRolesResponse>(context, "WorkloadService/ListRoles", v1::ListRolesRequest());
  std::vector<std::vector<std::string>> rows = {{"NAME", "STATE", "ISSUER", "ACTIONS", "KEYS"}};
  for (const v1::Role& role : all.roles()) {
    rows.push_back({role.name(), GrantStateOf(role), role.spec().issuer(),
                    absl::StrJoin(role.spec().actions(), ","),
                    absl::StrJoin(Starred(role.spec().key_prefixes()), ",")});
  }
  Print(context, all, Table(rows));
  return Exit::kOk;
}

Exit DeleteRole(const Context& context, const RoleOptions& options) {
  v1::DeleteRoleRequest request;
  request.set_name(options.name);
  auto response =
      context.client.Call<v1::DeleteRoleResponse>("WorkloadService/DeleteRole", request);
  Print(context, response, "deleted " + options.name + ", and ended its tokens\n");
  return Exit::kOk;
}

Exit ExplainLogin(const Context& context, const RoleOptions& options) {
  v1::ExplainLoginRequest request;
  request.set_role(options.name);
  request.set_jwt(native::ReadToken(options.jwt_file));
  auto response =
      context.client.Call<v1::ExplainLoginResponse>("WorkloadService/ExplainLogin", request);
  const bool is_taken = response.refusal().empty();
  Print(context, response,
        (is_taken ? "logs in as " + response.token_id() : "refused: " + response.refusal()) + "\n");
  return is_taken ? Exit::kOk : Exit::kDoesNotVerify;
}

Exit PrintRoleToken(const Context& context) {
  const v1::LoginResponse response = context.client.LogIn();
  Print(context, response, response.secret() + "\n");
  return Exit::kOk;
}

}  // namespace

void AddWorkloadCommands(Command& root) {
  auto options = std::make_shared<RoleOptions>();
  const auto with_options = [options](Exit (*run)(const Context&, const RoleOptions&)) {
    return [options, run](const Context& context) { return run(context, *options); };
  };
  Command workload = root.Group("workload", "Let pods and CI jobs log in with their own JWTs");
  workload.Add("create", "Make a role, which gives some of your rights to the JWTs that match it")
      .Required("ROLE", options->name, "Its name")
      .Required("--issuer", options->issuer, "The JWTs' iss")
      .Required("--audience", options->audience, "Their aud")
      .Repeated("--claim", options->claims,
                "NAME=VALUE that they must have; repeat a NAME to allow other values")
      .Repeated("--claim-prefix", options->claim_prefixes,
                "The same for the start of a value, such as sub=repo:acme/")
      .NotEmpty("--jwks-file", options->jwks_file,
                "The issuer's public keys; by default the server fetches them")
      .NotEmpty("--issuer-ca-file", options->ca_file, "The CAs to trust when it fetches them")
      .Repeated("--action,-a", options->actions, "Such as keys.sign or 'keys.*'; may be repeated")
      .Repeated("--key-prefix,-p", options->key_prefixes,
                "The start of the names of its keys; may be repeated")
      .Flag("--all-keys", options->all_keys, "Let it reach every key")
      .NotEmpty("--token-lifetime", options->token_lifetime, "Of each token: 15m, or up to 12h")
      .Flag("--replace", options->replace, "Delete a role of that name that differs")
      .Run(with_options(CreateRole));
  workload.Add("list", "List the roles").Run(ListRoles);
  workload.Add("get", "Show a role")
      .Required("ROLE", options->name, "Its name")
      .Run(with_options(GetRole));
  workload.Add("delete", "Delete a role, and end its tokens")
      .Required("ROLE", options->name, "Its name")
      .Run(with_options(DeleteRole));
  workload.Add("explain", "Say whether a role takes a JWT, and if not, why")
      .Required("ROLE", options->name, "Its name")
      .Required("FILE", options->jwt_file, "The JWT, or - for stdin")
      .Run(with_options(ExplainLogin));
  workload.Add("login", "Print a short-lived token, for --role and --jwt-file").Run(PrintRoleToken);
}

}  // namespace curvet::cli
