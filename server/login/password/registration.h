// OPAQUE's registration, which a sign-up, a change of password and a reset all run.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "identity/rows.h"
#include "login/password/rows.h"
#include "store/store.h"

namespace curvet {

struct RegistrationReply {
  std::string flow_id;
  std::string response;
  KsfConfig ksf;
};

// What the last message of a registration brings.
struct RegistrationUpload {
  std::string_view flow_id;
  std::string_view record;
  std::string_view wrapped_data_key;
};

// What the first step established, and the last must check again.
struct Authority {
  std::string subject;
  std::string proof;
};

// `authorise` runs in a read transaction. `kind` names the flow.
absl::StatusOr<RegistrationReply> BeginRegistration(
    store::Store& store, const KsfConfig& ksf, std::string_view kind, std::string_view request,
    absl::FunctionRef<absl::StatusOr<Authority>(store::Transaction&)> authorise);

// For a last step that need not run alone.
struct Narrowing {
  std::function<store::Scope(const Authority&)> scope;
  std::function<void(store::Transaction&, const Authority&)> reads;  // for Connection::ReadAhead
};

// Spends the flow, and has `save` store the new credential in the same transaction.
absl::Status CompleteRegistration(
    store::Store& store, std::string_view kind, const RegistrationUpload& upload,
    absl::FunctionRef<absl::Status(store::Transaction&, const Authority&,
                                   rows::PasswordCredential&)>
        save,
    const Narrowing& narrowing = {});

absl::Status CheckRecord(std::string_view record);

}  // namespace curvet
