#include "login/password/accounts.h"

#include <algorithm>

#include "base/errors.h"
#include "curvet/opaque.h"
#include "identity/rows.h"
#include "identity/sessions.h"
#include "identity/tickets.h"

namespace curvet {
namespace {

using store::Transaction;

constexpr std::string_view kSignupFlow = "password.registration";
constexpr size_t kMaxUserIdentifierSize = 1024;

absl::StatusOr<IssuedTicket> IssueToUser(Transaction& tx, const Caller& caller,
                                         const rows::User& user, std::string_view purpose,
                                         std::chrono::seconds lifetime) {
  ASSIGN_OR_RETURN(std::string ticket, IssueTicket(tx, &caller, purpose, user.id, lifetime));
  tx.Audit({std::string(caller.id()), "ticket.create", user.id, std::string(purpose)});
  return IssuedTicket{std::move(ticket), user.shown_name(), tx.now() + absl::FromChrono(lifetime)};
}

// The library's setup is the OPRF seed, the private key, and 32 bytes for its own decoys.
absl::StatusOr<Secret> ConvertSetup(std::string_view foreign) {
  RETURN_IF_ERROR(CheckSize("server_setup", foreign, 128));
  Secret setup(CURVET_OPAQUE_SETUP_SIZE, '\0');
  if (curvet_opaque_server_import_setup(Out(setup), In(foreign),
                                        In(foreign) + CURVET_OPAQUE_OPRF_SEED_SIZE) != CURVET_OK) {
    return InvalidField("server_setup", "does not hold a ristretto255 private key");
  }
  return setup;
}

// Clients would refuse other costs, and their users could never log in.
absl::Status CheckKsf(const KsfConfig& ksf) {
  if (ksf.memory_kib >= 19 << 10 && ksf.memory_kib <= 1 << 20 && ksf.passes >= 2 &&
      ksf.passes <= 10 && ksf.lanes >= 1 && ksf.lanes <= 16) {
    return absl::OkStatus();
  }
  return InvalidField("ksf", "must have 19 MiB to 1 GiB, 2 to 10 passes and 1 to 16 lanes");
}

absl::StatusOr<NewUsername> CheckForeignUser(const ForeignUser& user, const Limits& limits) {
  if (user.user_identifier.size() > kMaxUserIdentifierSize) {
    return InvalidField("user_identifier", "must have at most 1024 bytes");
  }
  RETURN_IF_ERROR(CheckRecord(user.record));
  return ParseNewUsername(user.username, limits);
}

}  // namespace

absl::StatusOr<IssuedTicket> Accounts::CreateTicket(const Caller& caller,
                                                    std::string_view raw_username) {
  ASSIGN_OR_RETURN(const NewUsername name, ParseNewUsername(raw_username, context_.limits));
  return context_.store.WriteValue(
      store::Scope::User(name.normal), [&](Transaction& tx) -> absl::StatusOr<IssuedTicket> {
        const std::chrono::seconds lifetime = signup_ticket_lifetime_;
        ASSIGN_OR_RETURN(std::string ticket,
                         IssueTicket(tx, &caller, rows::kSignupTicket, name.normal, lifetime,
                                     name.typed == name.normal ? "" : name.typed));
        tx.Audit({std::string(caller.id()), "ticket.create", name.normal,
                  std::string(rows::kSignupTicket)});
        return IssuedTicket{std::move(ticket), name.typed, tx.now() + absl::FromChrono(lifetime)};
      });
}

absl::StatusOr<IssuedTicket> Accounts::CreateResetTicket(const Caller& caller,
                                                         std::string_view username) {
  IssuedTicket issued;
  RETURN_IF_ERROR(users_.Change(username, [&](Transaction& tx, rows::User& user) -> absl::Status {
    ASSIGN_OR_RETURN(issued, IssueToUser(tx, caller, user, kResetTicket,
                                         context_.settings.reset_ticket_lifetime));
    return absl::OkStatus();
  }));
  return issued;
}

absl::StatusOr<IssuedTicket> Accounts::CreateUnlockTicket(const Caller& caller,
                                                          std::string_view username) {
  IssuedTicket issued;
  RETURN_IF_ERROR(users_.Change(username, [&](Transaction& tx, rows::User& user) -> absl::Status {
    ASSIGN_OR_RETURN(const auto credential, rows::FindPasswordCredential(tx, user.id));
    if (!credential) {
      return Error(absl::StatusCode::kFailedPrecondition, "PASSWORD_NOT_SET",
                   "the user has no password", "username");
    }
    ASSIGN_OR_RETURN(issued, IssueToUser(tx, caller, user, kUnlockTicket,
                                         context_.settings.unlock_ticket_lifetime));
    return absl::OkStatus();
  }));
  return issued;
}

absl::Status Accounts::CheckMaySignUp(Transaction& tx, std::string_view username,
                                      std::string_view ticket_hash) const {
  if (!ticket_hash.empty()) return CheckTicket(tx, ticket_hash, rows::kSignupTicket, username);
  if (context_.settings.signup == Signup::kOpen) return absl::OkStatus();
  return Error(absl::StatusCode::kPermissionDenied, "TICKET_REQUIRED",
               "sign-up needs a ticket from an administrator", "ticket");
}

absl::StatusOr<RegistrationReply> Accounts::StartRegistration(std::string_view raw_username,
                                                              std::string_view request,
                                                              std::string_view ticket) {
  ASSIGN_OR_RETURN(const NewUsername name, ParseNewUsername(raw_username, context_.limits));
  const std::string ticket_hash = HashTicket(ticket);
  const auto authorise = [&](Transaction& tx) -> absl::StatusOr<Authority> {
    RETURN_IF_ERROR(CheckMaySignUp(tx, name.normal, ticket_hash));
    if (ticket_hash.empty()) return Authority{name.typed, ""};
    // The application may have checked the address, and another spelling can be another mailbox.
    const std::string spelling = NoteOfTicket(ticket);
    return Authority{spelling.empty() ? name.normal : spelling, ticket_hash};
  };
  return BeginRegistration(context_.store, context_.settings.ksf, kSignupFlow, request, authorise);
}

absl::Status Accounts::FinishRegistration(std::string_view flow_id, std::string_view record) {
  const auto save = [&](Transaction& tx, const Authority& authority,
                        rows::PasswordCredential& credential) -> absl::Status {
    const auto& [typed, ticket_hash] = authority;
    ASSIGN_OR_RETURN(const NewUsername name, ParseNewUsername(typed, context_.limits));
    RETURN_IF_ERROR(CheckMaySignUp(tx, name.normal, ticket_hash));
    RETURN_IF_ERROR(rows::DeleteTicket(tx, {ticket_hash, rows::kSignupTicket, name.normal}));
    ASSIGN_OR_RETURN(const auto ids, Insert(tx, "anonymous", {&name, 1}, {&credential, 1}));
    return ids[0].status();
  };
  // If the name has become invalid, `save` says so.
  const auto name_of = [&](const Authority& authority) {
    return NormaliseUsername(authority.subject, context_.limits).value_or("");
  };
  const auto scope = [&](const Authority& authority) {
    const std::string name = name_of(authority);
    return store::Scope::Username(PlainName(name)) + store::Scope::User(name) +
           context_.guesses.SharedBucket(name).scope;
  };
  const auto reads = [&](Transaction& tx, const Authority& authority) {
    const std::string name = name_of(authority);
    CheckMaySignUp(tx, name, authority.proof).IgnoreError();
    rows::FindTakenNames(tx, std::vector{PlainName(name)}).IgnoreError();
  };
  return CompleteRegistration(context_.store, kSignupFlow, {flow_id, record, ""}, save,
                              {scope, reads});
}

absl::StatusOr<Accounts::Results> Accounts::Insert(
    Transaction& tx, std::string_view actor, std::span<const NewUsername> names,
    std::span<const rows::PasswordCredential> credentials) const {
  ASSIGN_OR_RETURN(const auto users, AddUsers(tx, actor, names));
  Results ids;
  std::vector<rows::NewCredential> added;
  std::vector<rows::BucketId> buckets;
  for (size_t i = 0; i < users.size(); i++) {
    if (!users[i].ok()) {
      ids.emplace_back(users[i].status());
      continue;
    }
    ids.emplace_back(users[i]->id);
    added.push_back({users[i]->id, credentials[i]});
    buckets.push_back(context_.guesses.SharedBucket(names[i].normal));
  }
  RETURN_IF_ERROR(rows::InsertPasswordCredentials(tx, added));
  // Guesses made before a user existed were not at this password.
  RETURN_IF_ERROR(rows::DeleteGuessBuckets(tx, buckets));
  return ids;
}

absl::StatusOr<Accounts::Results> Accounts::Import(const Caller& caller,
                                                   std::string_view server_setup,
                                                   const KsfConfig& ksf,
                                                   std::span<const ForeignUser> users) {
  RETURN_IF_ERROR(CheckKsf(ksf));
  ASSIGN_OR_RETURN(const Secret setup, ConvertSetup(server_setup));
  Results results;
  std::vector<NewUsername> names;  // of the sound ones
  std::vector<rows::PasswordCredential> credentials;
  for (const ForeignUser& user : users) {
    const absl::StatusOr<NewUsername> name = CheckForeignUser(user, context_.limits);
    results.push_back(name.ok() ? Results::value_type("") : name.status());
    if (!name.ok()) continue;
    names.push_back(*name);
    const std::string id(user.user_identifier.empty() ? user.username : user.user_identifier);
    credentials.push_back({1, id, 0, ksf, Secret(user.record), ""});
  }
  const auto insert = [&](Transaction& tx) -> absl::StatusOr<Results> {
    ASSIGN_OR_RETURN(const OpaqueSetups setups, OpaqueSetups::Read(tx));
    ASSIGN_OR_RETURN(const int64_t version, setups.FindOrImport(tx, caller, setup));
    for (rows::PasswordCredential& credential : credentials)
      credential.opaque_key_version = version;
    return Insert(tx, caller.id(), names, credentials);
  };
  ASSIGN_OR_RETURN(Results ids, context_.store.WriteValue(store::Scope::Everything(), insert));
  for (auto id = ids.begin(); auto& result : results) {
    if (result.ok()) result = std::move(*id++);
  }
  return results;
}

absl::StatusOr<int64_t> Accounts::RotateOpaqueKey(const Caller& caller) {
  return context_.store.WriteValue(
      store::Scope::Everything(), [&](Transaction& tx) -> absl::StatusOr<int64_t> {
        ASSIGN_OR_RETURN(const OpaqueSetups setups, OpaqueSetups::Read(tx));
        return setups.Rotate(tx, caller);
      });
}

}  // namespace curvet
