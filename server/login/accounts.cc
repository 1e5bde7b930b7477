#include "login/accounts.h"

#include "absl/strings/ascii.h"
#include "curvet/opaque.h"
#include "login/opaque_errors.h"
#include "login/sessions.h"
#include "login/username.h"
#include "store/flows.h"
#include "store/guess_buckets.h"
#include "store/tickets.h"

namespace curvet {
namespace {

using store::Transaction;

constexpr std::string_view kFlowKind = "password.registration";
constexpr std::string_view kTicketPurpose = "signup";
constexpr size_t kCredentialIdSize = 32;

struct Registration {
  std::string_view username;
  std::string_view ticket_hash;
  store::PasswordCredential credential;  // without its record
};

Secret EncodeFlow(const Registration& registration) {
  const store::PasswordCredential& credential = registration.credential;
  return store::Encode({registration.username, registration.ticket_hash, credential.credential_id,
                        credential.opaque_key_version, credential.ksf.memory_kib,
                        credential.ksf.passes, credential.ksf.lanes});
}

Registration DecodeFlow(std::string_view flow) {
  store::FieldReader reader(flow);
  Registration registration;
  registration.username = reader.Bytes();
  registration.ticket_hash = reader.Bytes();
  registration.credential.credential_id = reader.Bytes();
  registration.credential.opaque_key_version = reader.Int();
  registration.credential.ksf.memory_kib = reader.Int();
  registration.credential.ksf.passes = reader.Int();
  registration.credential.ksf.lanes = reader.Int();
  return registration;
}

// People paste tickets, with the space around them.
std::string HashTicket(std::string_view ticket) {
  std::string word(ticket);
  absl::StripAsciiWhitespace(&word);
  return word.empty() ? "" : Blake2b(word);
}

absl::StatusOr<store::User> RequireUser(Transaction& tx, std::string_view username) {
  ASSIGN_OR_RETURN(std::optional<store::User> user, store::FindUser(tx, username));
  if (user) return *std::move(user);
  return Error(absl::StatusCode::kNotFound, "USER_NOT_FOUND", "no user has that name", "username");
}

}  // namespace

absl::StatusOr<IssuedTicket> Accounts::CreateTicket(const Caller& caller,
                                                    std::string_view raw_username) {
  ASSIGN_OR_RETURN(const std::string username, NormaliseUsername(raw_username, config_.limits));
  const std::string ticket = RandomToken("cvs_");
  return store_.WriteValue([&](Transaction& tx) -> absl::StatusOr<IssuedTicket> {
    const absl::Time expire_time = tx.now() + absl::FromChrono(config_.limits.ticket_lifetime);
    RETURN_IF_ERROR(
        store::InsertTicket(tx, {HashTicket(ticket), kTicketPurpose, username}, expire_time));
    tx.Audit({std::string(caller.id()), "ticket.create", username, std::string(kTicketPurpose)});
    return IssuedTicket{ticket, username, expire_time};
  });
}

absl::Status Accounts::CheckMaySignUp(Transaction& tx, std::string_view username,
                                      std::string_view ticket_hash) const {
  constexpr auto kCode = absl::StatusCode::kPermissionDenied;
  if (ticket_hash.empty()) {
    if (config_.signup == Signup::kOpen) return absl::OkStatus();
    return Error(kCode, "TICKET_REQUIRED", "sign-up needs a ticket from an administrator",
                 "ticket");
  }
  ASSIGN_OR_RETURN(const bool valid,
                   store::IsTicketValid(tx, {ticket_hash, kTicketPurpose, username}));
  if (valid) return absl::OkStatus();
  return Error(kCode, "TICKET_INVALID", "the ticket is unknown, expired, used, or for another name",
               "ticket");
}

absl::StatusOr<RegistrationReply> Accounts::StartRegistration(std::string_view raw_username,
                                                              std::string_view request,
                                                              std::string_view ticket) {
  ASSIGN_OR_RETURN(const std::string username, NormaliseUsername(raw_username, config_.limits));
  RETURN_IF_ERROR(CheckSize("registration_request", request, CURVET_OPAQUE_REQUEST_SIZE));
  const std::string ticket_hash = HashTicket(ticket);
  RETURN_IF_ERROR(
      store_.Read([&](Transaction& tx) { return CheckMaySignUp(tx, username, ticket_hash); }));

  // The ID selects the OPRF key. One derived from the name would answer uncounted guesses here.
  Registration registration{username, ticket_hash, {}};
  store::PasswordCredential& credential = registration.credential;
  credential.credential_id = RandomBytes(kCredentialIdSize);
  credential.opaque_key_version = keys_.current_version();
  credential.ksf = config_.ksf;

  ASSIGN_OR_RETURN(const std::string_view setup, keys_.Setup(credential.opaque_key_version));
  std::string response(CURVET_OPAQUE_RESPONSE_SIZE, '\0');
  if (curvet_opaque_server_register(Out(response), In(setup), In(request),
                                    In(credential.credential_id),
                                    credential.credential_id.size()) != CURVET_OK) {
    return InvalidPoint("registration_request");
  }
  ASSIGN_OR_RETURN(std::string flow_id, store_.WriteValue([&](Transaction& tx) {
    return store::StartFlow(tx, kFlowKind, EncodeFlow(registration), config_.limits.flow_lifetime);
  }));
  return RegistrationReply{std::move(flow_id), std::move(response), credential.ksf};
}

absl::Status Accounts::FinishRegistration(std::string_view flow_id, std::string_view record) {
  absl::Status record_status = CheckSize("registration_record", record, CURVET_OPAQUE_RECORD_SIZE);
  if (record_status.ok() && curvet_opaque_check_record(In(record)) != CURVET_OK) {
    record_status = InvalidPoint("registration_record");
  }
  return store::FinishFlow(store_, kFlowKind, flow_id, [&](Transaction& tx, std::string_view flow) {
    return record_status.ok() ? Register(tx, flow, record) : record_status;
  });
}

absl::Status Accounts::Register(Transaction& tx, std::string_view flow,
                                std::string_view record) const {
  auto [username, ticket_hash, credential] = DecodeFlow(flow);
  RETURN_IF_ERROR(CheckMaySignUp(tx, username, ticket_hash));
  ASSIGN_OR_RETURN(const auto existing, store::FindUser(tx, username));
  if (existing) {
    return Error(absl::StatusCode::kAlreadyExists, "USERNAME_TAKEN", "a user already has that name",
                 "username");
  }
  const store::User user{NewSubject(), std::string(username), true, tx.now()};
  credential.record = record;
  RETURN_IF_ERROR(store::SaveUser(tx, user));
  RETURN_IF_ERROR(store::InsertPasswordCredential(tx, user.id, credential));
  RETURN_IF_ERROR(store::DeleteTicket(tx, {ticket_hash, kTicketPurpose, username}));
  tx.Audit({"anonymous", "user.create", user.id, user.username});
  // Guesses made before the user existed were not at this password.
  return store::DeleteGuessBucket(tx, guesses_.SharedBucket(username));
}

absl::Status Accounts::SetEnabled(const Caller& caller, std::string_view raw_username,
                                  bool enabled) {
  ASSIGN_OR_RETURN(const std::string username, NormaliseUsername(raw_username, config_.limits));
  return store_.Write([&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(store::User user, RequireUser(tx, username));
    if (user.enabled == enabled) return absl::OkStatus();
    user.enabled = enabled;
    tx.Audit(
        {std::string(caller.id()), enabled ? "user.enable" : "user.disable", user.id, username});
    return store::SaveUser(tx, user);
  });
}

absl::Status Accounts::Unlock(const Caller& caller, std::string_view raw_username) {
  ASSIGN_OR_RETURN(const std::string username, NormaliseUsername(raw_username, config_.limits));
  return store_.Write([&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(const store::User user, RequireUser(tx, username));
    tx.Audit({std::string(caller.id()), "user.unlock", user.id, username});
    return store::DeleteGuessBucket(tx, guesses_.SharedBucket(username));
  });
}

}  // namespace curvet
