// curvet token
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "curvet/v1/admin.pb.h"
#include "grants.h"
#include "io.h"
#include "listing.h"
#include "rights.h"
#include "times.h"

namespace curvet::cli {
namespace {

struct TokenOptions {
  std::string id, description, lifetime, request_id;
  std::vector<std::string> actions, key_prefixes;
  bool all_keys = false, keep_descendants = false, revoke_descendants = false;
};

Exit Create(const Context& context, const TokenOptions& options) {
  v1::CreateTokenRequest request;
  request.set_description(options.description);
  request.set_request_id(options.request_id);
  for (const std::string& action : ItemsOf(options.actions)) request.add_actions(action);
  for (const std::string& prefix : KeyPrefixesOf(options.key_prefixes, options.all_keys)) {
    request.add_key_prefixes(prefix);
  }
  if (!options.lifetime.empty())
    request.mutable_lifetime()->set_seconds(SecondsIn("--lifetime", options.lifetime));
  auto response = context.client.Call<v1::CreateTokenResponse>("AdminService/CreateToken", request);
  Print(context, response, response.secret() + "\n");
  if (!context.json) std::fprintf(stderr, "made token %s\n", response.token().id().c_str());
  return Exit::kOk;
}

std::string TokenTable(const google::protobuf::RepeatedPtrField<v1::Token>& tokens) {
  std::vector<std::vector<std::string>> rows = {
      {"ID", "STATE", "ACTIONS", "KEYS", "DESCRIPTION", "MAKER"}};
  for (const v1::Token& token : tokens) {
    rows.push_back({token.id(), GrantStateOf(token), absl::StrJoin(token.actions(), ","),
                    absl::StrJoin(Starred(token.key_prefixes()), ","), token.description(),
                    token.maker()});
  }
  return Table(rows);
}

Exit ListTokens(const Context& context) {
  auto all =
      AllPages<v1::ListTokensResponse>(context, "AdminService/ListTokens", v1::ListTokensRequest());
  Print(context, all, TokenTable(all.tokens()));
  return Exit::kOk;
}

std::string DescribeToken(const v1::RevokeTokenResponse& response) {
  std::string text = GrantStateOf(response.token()) + "\n";
  if (response.revoked_descendant_count() > 0) {
    absl::StrAppend(&text, "descendants revoked with it: ", response.revoked_descendant_count(),
                    "\n", TokenTable(response.revoked_descendants()));
  }
  if (response.kept_descendant_count() > 0) {
    absl::StrAppend(&text, "descendants kept: ", response.kept_descendant_count(),
                    "; if the token leaked, repeat this with --revoke-descendants\n");
  }
  return text;
}

Exit Revoke(const Context& context, const TokenOptions& options) {
  v1::RevokeTokenRequest request;
  request.set_id(options.id);
  if (options.keep_descendants && options.revoke_descendants) {
    throw Failure("give --keep-descendants or --revoke-descendants, not both", "BAD_USAGE");
  }
  if (options.keep_descendants || options.revoke_descendants) {
    request.set_revoke_descendants(options.revoke_descendants);
  }
  auto response = context.client.Call<v1::RevokeTokenResponse>("AdminService/RevokeToken", request);
  Print(context, response, DescribeToken(response));
  return Exit::kOk;
}

}  // namespace

void AddAccessCommands(Command& root) {
  auto options = std::make_shared<TokenOptions>();
  Command token = root.Group("token", "Manage API tokens");
  token.Add("create", "Print a new token with some of your rights")
      .Repeated("--action,-a", options->actions, "Such as keys.sign or 'keys.*'; may be repeated")
      .Repeated("--key-prefix,-p", options->key_prefixes,
                "The start of the names of its keys; may be repeated")
      .Flag("--all-keys", options->all_keys, "Let it reach every key")
      .Optional("--lifetime", options->lifetime,
                "Such as 12h or 90d; by default as long as your token's")
      .Optional("--description,-d", options->description, "What it is for")
      .Optional("--request-id", options->request_id, "Makes the command safe to repeat")
      .Run([options](const Context& context) { return Create(context, *options); });
  token.Add("list", "List the tokens, without their secrets").Run(ListTokens);
  token.Add("revoke", "End a token for good, and the tokens that descend from it")
      .Required("ID", options->id, "The token's ID, as listed")
      .Flag("--keep-descendants", options->keep_descendants,
            "Leave those working; the default if your own token is one of them")
      .Flag("--revoke-descendants", options->revoke_descendants,
            "End them even then, but for your token and its descendants")
      .Run([options](const Context& context) { return Revoke(context, *options); });
}

}  // namespace curvet::cli
