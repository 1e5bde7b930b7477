#pragma once

#include <string>
#include <string_view>

#include "access/caller.h"
#include "login/guesses.h"
#include "login/password_keys.h"
#include "store/store.h"

namespace curvet {

struct IssuedTicket {
  std::string ticket;
  std::string username;  // normalised
  absl::Time expire_time;
};

struct RegistrationReply {
  std::string flow_id;
  std::string response;
  KsfConfig ksf;
};

// Sign-up by OPAQUE, and what administrators do to users.
class Accounts {
 public:
  Accounts(store::Store& store, const PasswordKeys& keys, const Guesses& guesses, Config config)
      : store_(store), keys_(keys), guesses_(guesses), config_(std::move(config)) {}

  absl::StatusOr<IssuedTicket> CreateTicket(const Caller& caller, std::string_view username);

  // Does not look at who has the name, so its reply is the same for all.
  absl::StatusOr<RegistrationReply> StartRegistration(std::string_view username,
                                                      std::string_view request,
                                                      std::string_view ticket);
  absl::Status FinishRegistration(std::string_view flow_id, std::string_view record);

  // Both fail with NOT_FOUND (USER_NOT_FOUND).
  absl::Status SetEnabled(const Caller& caller, std::string_view username, bool enabled);
  absl::Status Unlock(const Caller& caller, std::string_view username);

 private:
  // `ticket_hash` is empty if there was no ticket.
  absl::Status CheckMaySignUp(store::Transaction& tx, std::string_view username,
                              std::string_view ticket_hash) const;
  absl::Status Register(store::Transaction& tx, std::string_view flow,
                        std::string_view record) const;

  store::Store& store_;
  const PasswordKeys& keys_;
  const Guesses& guesses_;
  const Config config_;
};

}  // namespace curvet
