// curvet session
#include "curvet/v1/session.pb.h"
#include "curvet/v1/user.pb.h"
#include "io.h"
#include "session_table.h"

namespace curvet::cli {
namespace {

struct SessionOptions {
  std::string file = "-";
  std::string id;
  bool others = false;
};

Exit Refresh(const Context& context, const SessionOptions& options) {
  v1::RefreshRequest request;
  request.set_refresh_token(ReadToken(options.file));
  if (options.file == "-" && !context.json) {
    throw Failure("without a file, only --json shows the next refresh token", "BAD_USAGE");
  }
  auto response = context.client.Call<v1::RefreshResponse>("SessionService/Refresh", request);
  if (options.file != "-") {
    WriteOutput(options.file, response.session().refresh_token() + "\n", /*is_secret=*/true);
  }
  Print(context, response, response.session().token() + "\n");
  return Exit::kOk;
}

Exit Logout(const Context& context, const SessionOptions& options) {
  v1::LogoutRequest request;
  request.set_refresh_token(ReadToken(options.file));
  Print(context, context.client.Call<v1::LogoutResponse>("SessionService/Logout", request), "");
  return Exit::kOk;
}

Exit ListOwnSessions(const Context& context, const SessionOptions& /*options*/) {
  auto response = context.client.Call<v1::ListSessionsResponse>("SessionService/ListSessions",
                                                                v1::ListSessionsRequest());
  Print(context, response, SessionTable(response));
  return Exit::kOk;
}

Exit Revoke(const Context& context, const SessionOptions& options) {
  if (options.others != options.id.empty()) throw Failure("give an ID or --others", "BAD_USAGE");
  if (options.others) {
    Print(context,
          context.client.Call<v1::RevokeOtherSessionsResponse>("SessionService/RevokeOtherSessions",
                                                               v1::RevokeOtherSessionsRequest()),
          "");
    return Exit::kOk;
  }
  v1::RevokeSessionRequest request;
  request.set_session_id(options.id);
  Print(context,
        context.client.Call<v1::RevokeSessionResponse>("SessionService/RevokeSession", request),
        "");
  return Exit::kOk;
}

Exit Introspect(const Context& context, const SessionOptions& options) {
  v1::IntrospectTokenRequest request;
  request.set_token(ReadToken(options.file));
  auto token =
      context.client.Call<v1::IntrospectTokenResponse>("AdminService/IntrospectToken", request);
  if (!token.active()) {
    Print(context, token, "not active\n");
    return Exit::kDoesNotVerify;
  }
  const bool is_user = token.device_id().empty();
  Print(context, token,
        Table({{"subject:", token.subject()},
               {is_user ? "user:" : "device:", is_user ? token.username() : token.device_id()},
               {"methods:", absl::StrJoin(token.methods(), ",")},
               {"logged in:", FormatTime(token.login_time())},
               {"expires:", FormatTime(token.expire_time())}}));
  return Exit::kOk;
}

}  // namespace

void AddSessionCommands(Command& root) {
  auto options = std::make_shared<SessionOptions>();
  Command session = root.Group("session", "Refresh, list and end logins");
  const auto add = [&](const char* name, const char* help,
                       Exit (*action)(const Context&, const SessionOptions&)) {
    Command command = session.Add(name, help);
    command.Run([=](const Context& context) { return action(context, *options); });
    return command;
  };
  add("refresh", "Print a new login token, and replace the refresh token in FILE", Refresh)
      .Optional("FILE", options->file, "From `login --refresh-token-file`");
  add("logout", "End the session of a refresh token", Logout)
      .Optional("FILE", options->file, "From `login --refresh-token-file`");
  add("list", "List your sessions; --token-file takes your login token", ListOwnSessions);
  add("revoke", "End one of your sessions; --token-file takes your login token", Revoke)
      .Optional("ID", options->id, "From `session list`")
      .Flag("--others", options->others, "End all but this one");
  add("introspect", "Ask, as an administrator, whether a login token is active", Introspect)
      .Optional("FILE", options->file, "The login token");
}

}  // namespace curvet::cli
