// curvet pin
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "buffers.h"
#include "io.h"
#include "kept_files.h"
#include "listing.h"
#include "pin_login.h"
#include "times.h"

namespace curvet::cli {
namespace {

struct PinOptions {
  std::string file, pin_file, new_pin_file, invitation_file, code_file;
  std::string refresh_token_file, account_token_file;
  std::string name, mode, username, id, setting;
  std::vector<std::string> issuers, issuer_ticket_files, share_files;
  bool reset = false, create = false;
};

std::vector<PinToken> TokensIfAny(const std::string& path) {
  return std::filesystem::exists(path) ? ReadPinTokens(path) : std::vector<PinToken>();
}

// Finds what can be wrong before an invitation, a code or a guess is spent. Returns the new PIN.
std::string PrepareNewToken(const PinOptions& options) {
  if (options.issuers.size() != options.issuer_ticket_files.size() ||
      (!options.issuers.empty() && options.issuers.size() != 2)) {
    throw Failure("give --issuer and --issuer-ticket-file twice each, or not at all", "BAD_USAGE");
  }
  std::string pin = ReadPin(options.new_pin_file, /*is_new=*/true);
  WritePinTokens(options.file, TokensIfAny(options.file));
  return pin;
}

void Issue(PinToken& token, v1::FinishEnrollmentRequest& finish, const Context& context,
           const PinOptions& options, const std::string& pin) {
  const curvet_pin_identity identity = token.identity();
  Wiped<CURVET_PIN_TOKEN_SIZE> bytes;
  if (options.issuers.empty()) {
    Wiped<CURVET_PIN_VERIFIER_SIZE> verifier;
    Check(curvet_pin_self_issue(bytes.data(), verifier.data(), &identity, BytesOf(pin), pin.size(),
                                Random<CURVET_PIN_SECRET_RANDOM_SIZE>().data()));
    finish.set_verifier(verifier.ToString());
  } else {
    Wiped<size_t{2} * CURVET_PIN_TOKEN_SIZE> shares;
    v1::IssueClientShareRequest request;
    request.set_realm(token.realm);
    request.set_user_id(token.user_id);
    request.set_credential_id(token.credential_id);
    for (size_t i = 0; i < 2; i++) {
      Client::Options connection = context.client.options();
      connection.server = options.issuers[i];
      connection.server_name.clear();
      request.set_ticket(ReadToken(options.issuer_ticket_files[i]));
      auto reply =
          Client(connection)
              .Call<v1::IssueClientShareResponse>("PinIssuerService/IssueClientShare", request);
      std::copy_n(Reply(reply.share(), CURVET_PIN_TOKEN_SIZE), CURVET_PIN_TOKEN_SIZE,
                  &shares[i * CURVET_PIN_TOKEN_SIZE]);
      curvet_wipe(reply.mutable_share()->data(), CURVET_PIN_TOKEN_SIZE);
    }
    Check(curvet_pin_token_from_shares(bytes.data(), shares.data(), 2, &identity, BytesOf(pin),
                                       pin.size()));
    finish.set_from_authority(true);
  }
  token.token = bytes.ToString();
}

Exit PrintEnrolled(const Context& context, const std::string& what,
                   const v1::FinishEnrollmentResponse& enrolled) {
  Print(context, enrolled,
        "enrolled " + what + " as " + enrolled.browser_id() + "\n" +
            RecoveryCodeLine(enrolled.recovery_code()));
  return Exit::kOk;
}

Exit EnrollWith(const Context& context, const PinOptions& options, const std::string& invitation,
                const std::string& pin) {
  v1::StartEnrollmentRequest start;
  start.set_invitation(invitation);
  auto offer =
      context.client.Call<v1::StartEnrollmentResponse>("PinService/StartEnrollment", start);
  PinToken token{CURVET_PIN_BALANCED, offer.realm(), offer.user_id(), offer.credential_id(), ""};
  std::vector<PinToken> tokens = TokensIfAny(options.file);
  if (!tokens.empty()) {
    if (tokens.back().user_id != token.user_id) {
      throw Failure(options.file + " holds another user's token; name a new file", "BAD_USAGE");
    }
    if (options.mode.empty()) token.mode = tokens.back().mode;
  }
  if (options.mode == "experimental-unbalanced") token.mode = CURVET_PIN_EXPERIMENTAL_UNBALANCED;

  v1::FinishEnrollmentRequest finish;
  finish.set_flow_id(offer.flow_id());
  finish.set_mode(token.api_mode());
  finish.set_name(options.name);
  for (const PinToken& earlier : tokens) finish.add_replaces_credential_ids(earlier.credential_id);
  Issue(token, finish, context, options, pin);
  // The token is kept first, and beside the others: any reply from here on may be lost.
  tokens.insert(tokens.begin(), token)->unfinished = true;
  WritePinTokens(options.file, tokens);
  auto enrolled =
      context.client.Call<v1::FinishEnrollmentResponse>("PinService/FinishEnrollment", finish);
  LogInWithToken(context, token, pin);
  WritePinTokens(options.file, {token});
  return PrintEnrolled(context, offer.username(), enrolled);
}

std::string InviteSuccessor(const Context& context, const PinOptions& options,
                            const std::string& pin) {
  v1::PinServiceFinishLoginRequest purpose;
  purpose.set_replace(true);
  return LogInWithFile(context, options.file, pin, purpose).invitation();
}

bool IsRefusal(const Failure& failure) {
  return failure.reason == "INVALID_CREDENTIALS" || failure.reason == "PIN_LOCKED";
}

// Whether an earlier try with `pin` was cut short after it had enrolled one of these tokens. If so,
// this finishes it.
bool FinishEarlierTry(const Context& context, const PinOptions& options,
                      const std::vector<PinToken>& tokens, const std::string& pin) {
  v1::PinServiceFinishLoginRequest purpose;
  purpose.set_renew_recovery_code(true);
  for (PinToken token : tokens) {
    if (!std::exchange(token.unfinished, false)) continue;
    try {
      const v1::PinLoginResult result = LogInWithToken(context, token, pin, purpose);
      v1::FinishEnrollmentResponse enrolled;
      enrolled.set_browser_id(result.browser_id());
      enrolled.set_recovery_code(result.recovery_code());
      WritePinTokens(options.file, {token});
      PrintEnrolled(context, result.username(), enrolled);
      return true;
    } catch (const Failure& failure) {
      if (!IsRefusal(failure)) throw;
    }
  }
  return false;
}

Exit Enroll(const Context& context, const PinOptions& options) {
  const std::string invitation = ReadToken(options.invitation_file);
  const std::string pin = PrepareNewToken(options);
  std::vector<PinToken> tokens = ReadPinTokens(options.file);
  std::erase_if(tokens, [&](const PinToken& token) {
    return !absl::StrContains(invitation, "." + token.user_id);
  });
  try {
    return EnrollWith(context, options, invitation, pin);
  } catch (const Failure& failure) {
    const bool spent = failure.reason == "INVITATION_INVALID";
    if (spent && FinishEarlierTry(context, options, tokens, pin)) return Exit::kOk;
    throw;
  }
}

Exit Change(const Context& context, const PinOptions& options) {
  const std::string pin = ReadPin(options.pin_file, /*is_new=*/false);
  const std::string new_pin = PrepareNewToken(options);
  // A change that was cut short leaves two tokens, and may have ended the older.
  const std::vector<PinToken> tokens = ReadPinTokens(options.file);
  if (tokens.size() > 1 && FinishEarlierTry(context, options, tokens, new_pin)) return Exit::kOk;
  return EnrollWith(context, options, InviteSuccessor(context, options, pin), new_pin);
}

Exit NewCode(const Context& context, const PinOptions& options) {
  const std::string pin = ReadPin(options.pin_file, /*is_new=*/false);
  const std::vector<PinToken> before = ReadPinTokens(options.file);
  // The old code ends whether or not the reply with the new one arrives.
  std::vector<PinToken> tokens = before;
  for (PinToken& token : tokens) token.unfinished = true;
  WritePinTokens(options.file, tokens);
  v1::PinServiceFinishLoginRequest purpose;
  purpose.set_renew_recovery_code(true);
  v1::PinLoginResult result;
  try {
    result = LogInWithFile(context, options.file, pin, purpose);
  } catch (const Failure& failure) {
    if (IsRefusal(failure)) WritePinTokens(options.file, before);
    throw;
  }
  PinToken kept = ReadPinTokens(options.file).at(0);
  kept.unfinished = false;
  WritePinTokens(options.file, {kept});
  if (!result.gets_recovery_code()) {
    throw Failure("the server gives this account no recovery code", "NO_RECOVERY_CODE");
  }
  result.clear_session();
  Print(context, result, RecoveryCodeLine(result.recovery_code()));
  return Exit::kOk;
}

Exit Recover(const Context& context, const PinOptions& options) {
  v1::RedeemCodeRequest request;
  request.set_recovery_code(ReadSecretLine(options.code_file, "recovery code", /*confirm=*/false));
  const std::string new_pin = PrepareNewToken(options);
  const std::vector<PinToken> tokens = ReadPinTokens(options.file);
  if (!tokens.empty()) request.set_credential_id(tokens.back().credential_id);
  v1::RedeemCodeResponse reply;
  try {
    reply = context.client.Call<v1::RedeemCodeResponse>("PinService/RedeemCode", request);
  } catch (const Failure& failure) {
    const bool spent = failure.reason == "RECOVERY_CODE_INVALID";
    if (spent && FinishEarlierTry(context, options, tokens, new_pin)) return Exit::kOk;
    throw;
  }
  if (tokens.empty() || !reply.has_hint()) {
    return EnrollWith(context, options, reply.invitation(), new_pin);
  }
  const curvet_pin_identity identity = tokens.back().identity();
  Wiped<CURVET_PIN_MAX_DIGITS> pin;
  size_t pin_len = 0;
  Check(curvet_pin_recover(pin.data(), &pin_len, &identity, BytesOf(tokens.back().token),
                           Reply(reply.hint(), CURVET_PIN_HINT_SIZE), pin.size(),
                           std::make_unique<curvet_pin_recovery_scratch>().get()));
  const std::string invitation =
      InviteSuccessor(context, options, pin.ToString().substr(0, pin_len));
  return EnrollWith(context, options, invitation, new_pin);
}

Exit Login(const Context& context, const PinOptions& options) {
  ReadKeptToken(options.refresh_token_file, kRefreshPrefix);
  ReadKeptToken(options.account_token_file, kAccountPrefix);
  const v1::PinLoginResult result =
      LogInWithFile(context, options.file, ReadPin(options.pin_file, /*is_new=*/false));
  if (!result.has_session()) {
    throw Failure("the account needs its password too; use `curvet login --pin-token-file`",
                  "FIRST_FACTOR_REQUIRED");
  }
  Keep(options.refresh_token_file, result.session().refresh_token());
  Keep(options.account_token_file, result.session().account_token());
  Print(context, result, result.session().token() + "\n");
  return Exit::kOk;
}

// Calls `method`, and prints what `text` makes of the reply.
template <class Response>
Exit Show(const Context& context, const std::string& method,
          const google::protobuf::Message& request,
          std::string (*text)(const Response&) = nullptr) {
  const auto response = context.client.Call<Response>(method, request);
  Print(context, response, text ? text(response) : "");
  return Exit::kOk;
}

template <class Response>
std::string InvitationOf(const Response& response) {
  return response.invitation() + "\n";
}

template <class Response>
std::string BrowserTable(const Response& response) {
  std::vector<std::vector<std::string>> rows = {
      {"ID", "STATE", "WRONG", "CODE", "LAST LOGIN", "NAME"}};
  for (const v1::Browser& browser : response.browsers()) {
    const std::string state = v1::Browser::State_Name(browser.state());
    rows.push_back({browser.id(), absl::AsciiStrToLower(state.substr(state.find('_') + 1)),
                    std::to_string(browser.failed_guesses()),
                    browser.has_recovery_code() ? "yes" : "no",
                    browser.has_last_login_time() ? FormatTime(browser.last_login_time()) : "never",
                    browser.name()});
  }
  return Table(rows) + (response.second_step() ? "A login needs the password and a PIN.\n" : "");
}

template <class Request>
Request ForUser(const PinOptions& options) {
  Request request;
  request.set_username(options.username);
  if constexpr (requires { request.browser_id(); }) request.set_browser_id(options.id);
  return request;
}

Exit Invite(const Context& context, const PinOptions& options) {
  if (options.username.empty()) {
    if (options.reset || options.create) throw Failure("that needs --user", "BAD_USAGE");
    return Show<v1::InviteBrowserResponse>(context, "PinService/InviteBrowser",
                                           v1::InviteBrowserRequest(), InvitationOf);
  }
  auto request = ForUser<v1::InviteUserRequest>(options);
  request.set_reset(options.reset);
  request.set_create(options.create);
  return Show<v1::InviteUserResponse>(context, "PinService/InviteUser", request, InvitationOf);
}

Exit ListBrowsers(const Context& context, const PinOptions& options) {
  if (options.username.empty()) {
    return Show<v1::ListBrowsersResponse>(context, "PinService/ListBrowsers",
                                          v1::ListBrowsersRequest(), BrowserTable);
  }
  return Show<v1::ListUserBrowsersResponse>(context, "PinService/ListUserBrowsers",
                                            ForUser<v1::ListUserBrowsersRequest>(options),
                                            BrowserTable);
}

Exit Revoke(const Context& context, const PinOptions& options) {
  if (options.username.empty()) {
    v1::RevokeBrowserRequest request;
    request.set_browser_id(options.id);
    return Show<v1::RevokeBrowserResponse>(context, "PinService/RevokeBrowser", request);
  }
  return Show<v1::RevokeUserBrowserResponse>(context, "PinService/RevokeUserBrowser",
                                             ForUser<v1::RevokeUserBrowserRequest>(options));
}

Exit Confirm(const Context& context, const PinOptions& options) {
  return Show<v1::ConfirmUserBrowserResponse>(context, "PinService/ConfirmUserBrowser",
                                              ForUser<v1::ConfirmUserBrowserRequest>(options));
}

Exit SecondStep(const Context& context, const PinOptions& options) {
  if (options.setting.empty()) throw Failure("say on or off", "BAD_USAGE");
  v1::SetSecondStepRequest request;
  request.set_enabled(options.setting == "on");
  return Show<v1::SetSecondStepResponse>(context, "PinService/SetSecondStep", request);
}

Exit ClearSecondStep(const Context& context, const PinOptions& options) {
  return Show<v1::ClearSecondStepResponse>(context, "PinService/ClearSecondStep",
                                           ForUser<v1::ClearSecondStepRequest>(options));
}

Exit SetAuthority(const Context& context, const PinOptions& options) {
  v1::SetAuthorityRequest request;
  for (const std::string& path : options.share_files) request.add_shares(ReadValueFile(path));
  return Show<v1::SetAuthorityResponse>(context, "PinService/SetAuthority", request);
}

Exit ServerShare(const Context& context, const PinOptions& /*options*/) {
  return Show<v1::IssueServerShareResponse>(
      context, "PinIssuerService/IssueServerShare", v1::IssueServerShareRequest(),
      [](const auto& response) { return Encode(response.share(), "hex"); });
}

Exit ShareTicket(const Context& context, const PinOptions& options) {
  v1::CreateShareTicketRequest request;
  request.set_user_id(options.id);
  return Show<v1::CreateShareTicketResponse>(
      context, "PinIssuerService/CreateShareTicket", request,
      [](const auto& response) { return response.ticket() + "\n"; });
}

}  // namespace

void AddPinCommands(Command& root) {
  constexpr char kFileHelp[] = "The file that keeps this machine's PIN token";
  constexpr char kPinHelp[] = "The PIN; by default a hidden prompt, or stdin";
  constexpr char kUserHelp[] =
      "Act as an administrator; else --token-file takes your account token";
  using Action = Exit (*)(const Context&, const PinOptions&);
  auto options = std::make_shared<PinOptions>();
  Command pin = root.Group("pin", "Log in with a PIN and a token, and manage those tokens");
  const auto add = [&](Command& group, const char* name, const char* help, Action action) {
    Command command = group.Add(name, help);
    command.Run([=](const Context& context) { return action(context, *options); });
    return command;
  };
  const auto add_enrolling = [&](const char* name, const char* help, Action action) {
    return add(pin, name, help, action)
        .Required("FILE", options->file, kFileHelp)
        .Optional("--new-pin-file", options->new_pin_file, kPinHelp)
        .Optional("--name", options->name, "What `pin list` calls this machine")
        .Choice("--mode", options->mode, {"balanced", "experimental-unbalanced"}, "The protocol")
        .Repeated("--issuer", options->issuers, "The address of each half of an authority")
        .Repeated("--issuer-ticket-file", options->issuer_ticket_files, "And its ticket");
  };

  add(pin, "invite", "Print an invitation to enrol", Invite)
      .Optional("--user", options->username, kUserHelp)
      .Flag("--create", options->create, "Create the user, with no password, if there is none")
      .Flag("--reset", options->reset, "First revoke all the user's tokens");
  add_enrolling("enroll", "Set a PIN, and write its token to FILE", Enroll)
      .Required("--invitation-file", options->invitation_file, "From `pin invite`");
  add(pin, "login", "Log in, and print the session's token", Login)
      .Required("FILE", options->file, kFileHelp)
      .Optional("--pin-file", options->pin_file, kPinHelp)
      .Optional("--refresh-token-file", options->refresh_token_file, "Write the refresh token here")
      .Optional("--account-token-file", options->account_token_file,
                "Write the account token here");
  add_enrolling("change", "Replace the PIN and the token", Change)
      .Optional("--pin-file", options->pin_file, kPinHelp);
  add_enrolling("recover", "Set a new PIN with a recovery code", Recover)
      .Optional("--code-file", options->code_file,
                "The code; by default a hidden prompt, or stdin");
  add(pin, "new-code", "Print a new recovery code, which ends the token's earlier one", NewCode)
      .Required("FILE", options->file, kFileHelp)
      .Optional("--pin-file", options->pin_file, kPinHelp);
  add(pin, "list", "List enrolled browsers and machines", ListBrowsers)
      .Optional("--user", options->username, kUserHelp);
  add(pin, "revoke", "Revoke one, and end its sessions", Revoke)
      .Required("ID", options->id, "From `pin list`")
      .Optional("--user", options->username, kUserHelp);
  add(pin, "confirm", "Release one that a restore held", Confirm)
      .Required("ID", options->id, "From `pin list`")
      .Required("--user", options->username, "Its user");
  add(pin, "second-step", "Choose whether your logins need both password and PIN", SecondStep)
      .Choice("SETTING", options->setting, {"on", "off"}, "on or off");
  add(pin, "clear-second-step", "Revoke a user's PINs, and let the password alone log in",
      ClearSecondStep)
      .Required("--user", options->username, "The user's name");
  add(pin, "set-authority", "Give the login server both issuers' shares", SetAuthority)
      .Repeated("SHARE_FILE", options->share_files, "From `pin issuer server-share`");

  Command issuer = pin.Group("issuer", "Administer a curvet-pin-issuer, named as any server is");
  add(issuer, "server-share", "Print the login server's share; this works once", ServerShare);
  add(issuer, "ticket", "Print a ticket for one share of a user's token", ShareTicket)
      .Required("USER_ID", options->id, "From `pin invite --json`");
}

}  // namespace curvet::cli
