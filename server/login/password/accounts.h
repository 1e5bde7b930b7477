#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "identity/tickets.h"
#include "login/password/context.h"
#include "login/password/keys.h"
#include "login/password/registration.h"
#include "login/password/rows.h"
#include "rpc/caller.h"

namespace curvet {

// A user of @serenity-kit/opaque.
struct ForeignUser {
  std::string_view username;
  std::string_view user_identifier;
  std::string_view record;
};

// Sign-up by OPAQUE, and what administrators do about passwords. A method that is given a user
// fails with NOT_FOUND (USER_NOT_FOUND).
class Accounts {
 public:
  Accounts(const PasswordContext& context, Users& users,
           std::chrono::seconds signup_ticket_lifetime)
      : context_(context), users_(users), signup_ticket_lifetime_(signup_ticket_lifetime) {}

  absl::StatusOr<IssuedTicket> CreateTicket(const Caller& caller, std::string_view username);
  absl::StatusOr<IssuedTicket> CreateResetTicket(const Caller& caller, std::string_view username);
  absl::StatusOr<IssuedTicket> CreateUnlockTicket(const Caller& caller, std::string_view username);

  // Does not look at who has the name, so its reply is the same for all.
  absl::StatusOr<RegistrationReply> StartRegistration(std::string_view username,
                                                      std::string_view request,
                                                      std::string_view ticket);
  absl::Status FinishRegistration(std::string_view flow_id, std::string_view record);

  // Each user's ID, or why that user was left out.
  using Results = std::vector<absl::StatusOr<std::string>>;

  // `server_setup` is the library's, decoded.
  absl::StatusOr<Results> Import(const Caller& caller, std::string_view server_setup,
                                 const KsfConfig& ksf, std::span<const ForeignUser> users);
  absl::StatusOr<int64_t> RotateOpaqueKey(const Caller& caller);

 private:
  // `ticket_hash` is empty if there was no ticket.
  absl::Status CheckMaySignUp(store::Transaction& tx, std::string_view username,
                              std::string_view ticket_hash) const;
  absl::StatusOr<Results> Insert(store::Transaction& tx, std::string_view actor,
                                 std::span<const NewUsername> names,
                                 std::span<const rows::PasswordCredential> credentials) const;

  const PasswordContext context_;
  Users& users_;
  const std::chrono::seconds signup_ticket_lifetime_;
};

}  // namespace curvet
