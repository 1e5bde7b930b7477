#pragma once

#include <string>
#include <string_view>

#include "login/guesses.h"
#include "login/password_keys.h"
#include "login/sessions.h"
#include "store/store.h"

namespace curvet {

struct LoginChallenge {
  std::string flow_id;
  std::string ke2;
  KsfConfig ksf;
};

struct LoginResult {
  Session session;
  std::string known_client_token;
};

// Login by OPAQUE. An unknown or disabled user takes the same steps as any other, and fails as a
// wrong password does.
class PasswordLogin {
 public:
  PasswordLogin(store::Store& store, const PasswordKeys& keys, const Guesses& guesses,
                const Sessions& sessions, Config config)
      : store_(store),
        keys_(keys),
        guesses_(guesses),
        sessions_(sessions),
        config_(std::move(config)) {}

  // The guess is on disk before this returns, because KE2 tells the client whether it was right.
  // A `known_client_token` that is not valid for this user counts as none.
  absl::StatusOr<LoginChallenge> Start(std::string_view username, std::string_view ke1,
                                       std::string_view known_client_token);
  absl::StatusOr<LoginResult> Finish(std::string_view flow_id, std::string_view ke3);

 private:
  struct Account;
  struct Attempt;

  absl::StatusOr<Account> FindAccount(store::Transaction& tx, std::string_view username) const;
  absl::Status CountGuess(store::Transaction& tx, const Account& account, Attempt& attempt,
                          std::string_view known_client_token) const;
  absl::Status Admit(store::Transaction& tx, const Attempt& attempt,
                     std::string_view known_client_token) const;

  store::Store& store_;
  const PasswordKeys& keys_;
  const Guesses& guesses_;
  const Sessions& sessions_;
  const Config config_;
};

}  // namespace curvet
