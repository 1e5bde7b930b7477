// curvet user
#include "client.h"
#include "curvet/v1/admin.pb.h"
#include "io.h"

namespace curvet::cli {
namespace {

template <class Request, class Response>
void AddByUsername(Command command, const std::string& method,
                   std::string (*describe)(const Response&) = nullptr) {
  auto username = std::make_shared<std::string>();
  command.Required("USERNAME", *username, "The user's name").Run([=](const Context& context) {
    Request request;
    request.set_username(*username);
    auto response = context.client.Call<Response>("AdminService/" + method, request);
    Print(context, response, describe ? describe(response) : "");
    return Exit::kOk;
  });
}

}  // namespace

void AddUserCommands(Command& root) {
  Command user = root.Group("user", "Manage users");
  AddByUsername<v1::CreateTicketRequest, v1::CreateTicketResponse>(
      user.Add("ticket", "Print a ticket with which this user can sign up"), "CreateTicket",
      [](const v1::CreateTicketResponse& response) { return response.ticket() + "\n"; });
  AddByUsername<v1::UnlockUserRequest, v1::UnlockUserResponse>(
      user.Add("unlock", "Give back the guesses that strangers have used"), "UnlockUser");
  AddByUsername<v1::DisableUserRequest, v1::DisableUserResponse>(
      user.Add("disable", "Make the user's logins fail"), "DisableUser");
  AddByUsername<v1::EnableUserRequest, v1::EnableUserResponse>(user.Add("enable", "Undo disable"),
                                                               "EnableUser");
}

}  // namespace curvet::cli
