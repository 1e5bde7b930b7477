#include "identity/users.h"

#include "base/errors.h"
#include "base/label.h"
#include "identity/tickets.h"
#include "outbox/rows.h"

namespace curvet {
namespace {

using store::Transaction;

absl::Status UserNotFound() {
  return Error(absl::StatusCode::kNotFound, "USER_NOT_FOUND", "there is no such user", "username");
}

std::string UnlessSame(std::string form, std::string_view normal) {
  return form == normal ? "" : std::move(form);
}

absl::Status UsernameTaken(std::string_view field) {
  return Error(absl::StatusCode::kAlreadyExists, "USERNAME_TAKEN",
               "a user already has that name, or one that looks the same", field);
}

void GiveName(rows::User& user, const NewUsername& name, std::string plain) {
  user.username = name.normal;
  user.typed_name = UnlessSame(name.typed, name.normal);
  user.plain_name = UnlessSame(std::move(plain), name.normal);
}

}  // namespace

absl::StatusOr<std::vector<absl::StatusOr<rows::User>>> AddUsers(
    Transaction& tx, std::string_view actor, std::span<const NewUsername> names) {
  std::vector<std::string> plain_names;
  for (const NewUsername& name : names) plain_names.push_back(PlainName(name.normal));
  ASSIGN_OR_RETURN(std::set<std::string> taken, rows::FindTakenNames(tx, plain_names));
  std::vector<absl::StatusOr<rows::User>> results;
  std::vector<rows::User> added;
  for (size_t i = 0; i < names.size(); i++) {
    if (!taken.insert(plain_names[i]).second) {
      results.emplace_back(UsernameTaken("username"));
      continue;
    }
    rows::User& user = added.emplace_back(rows::User{NewSubject(), "", true, tx.now()});
    GiveName(user, names[i], plain_names[i]);
    tx.Audit({std::string(actor), "user.create", user.id, user.username});
    results.emplace_back(user);
  }
  RETURN_IF_ERROR(rows::InsertUsers(tx, added));
  return results;
}

absl::StatusOr<rows::User> AddUser(Transaction& tx, std::string_view actor,
                                   const NewUsername& name) {
  ASSIGN_OR_RETURN(auto results, AddUsers(tx, actor, {&name, 1}));
  return std::move(results[0]);
}

absl::Status FillPlainNames(store::Store& store) {
  constexpr int64_t kRowsAtATime = 1000;
  const auto plain_of = [](std::string_view normal) {
    return UnlessSame(PlainName(normal), normal);
  };
  while (true) {
    ASSIGN_OR_RETURN(const bool open, store.ReadValue(rows::HasOpenPlainNames));
    if (!open) return absl::OkStatus();
    RETURN_IF_ERROR(store.Write(store::Scope::Everything(), [&](Transaction& tx) {
      return rows::FillPlainNames(tx, kRowsAtATime, plain_of);
    }));
  }
}

absl::StatusOr<rows::User> RequireUser(Transaction& tx, std::string_view username) {
  ASSIGN_OR_RETURN(std::optional<rows::User> user, rows::FindUser(tx, username));
  if (!user) return UserNotFound();
  return *std::move(user);
}

absl::StatusOr<UserInfo> Users::Describe(Transaction& tx, std::optional<rows::User> user) const {
  if (!user) return UserNotFound();
  bool outdated = false;
  for (const LoginMethod* method : logins_.methods()) {
    ASSIGN_OR_RETURN(const bool is_outdated, method->IsOutdated(tx, user->id));
    outdated |= is_outdated;
  }
  ASSIGN_OR_RETURN(const rows::GuessBucket guesses,
                   rows::ReadGuessBucket(tx, guesses_.SharedBucket(user->username)));
  UserInfo info{*user, outdated, guesses.failures, guesses_.IsLocked(guesses.failures)};
  ASSIGN_OR_RETURN(info.profile, rows::ReadProfile(tx, user->id));
  ASSIGN_OR_RETURN(info.factors, logins_.FactorsOf(tx, user->id));
  ASSIGN_OR_RETURN(info.second_steps, rows::ListRequiredSteps(tx, user->id));
  return info;
}

absl::StatusOr<UserInfo> Users::Get(std::string_view raw_username) {
  ASSIGN_OR_RETURN(const std::string username, NormaliseUsername(raw_username, limits_));
  return store_.ReadValue([&](Transaction& tx) -> absl::StatusOr<UserInfo> {
    ASSIGN_OR_RETURN(auto user, rows::FindUser(tx, username));
    return Describe(tx, std::move(user));
  });
}

absl::StatusOr<UserInfo> Users::GetById(std::string_view id) {
  return store_.ReadValue([&](Transaction& tx) -> absl::StatusOr<UserInfo> {
    ASSIGN_OR_RETURN(auto user, rows::FindUserById(tx, id));
    return Describe(tx, std::move(user));
  });
}

absl::StatusOr<std::vector<UserInfo>> Users::List(std::string_view after, int64_t count,
                                                  std::string_view query) {
  RETURN_IF_ERROR(CheckLabel("query", query, limits_.name_bytes));
  const std::string part = PlainName(query);
  if (part.empty() && !query.empty()) return InvalidField("query", "is blank");
  return store_.ReadValue([&](Transaction& tx) -> absl::StatusOr<std::vector<UserInfo>> {
    ASSIGN_OR_RETURN(std::vector<rows::User> users, rows::ListUsers(tx, after, count, part));
    std::vector<UserInfo> described;
    for (rows::User& user : users) {
      ASSIGN_OR_RETURN(described.emplace_back(), Describe(tx, std::move(user)));
    }
    return described;
  });
}

absl::Status Users::Change(std::string_view raw_username,
                           absl::FunctionRef<absl::Status(Transaction&, rows::User&)> change) {
  ASSIGN_OR_RETURN(const std::string username, NormaliseUsername(raw_username, limits_));
  return store_.Write(store::Scope::Everything(), [&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(rows::User user, RequireUser(tx, username));
    return change(tx, user);
  });
}

absl::StatusOr<bool> Users::SetEnabled(const Caller& caller, std::string_view username,
                                       bool enabled) {
  bool held = false;
  RETURN_IF_ERROR(Change(username, [&](Transaction& tx, rows::User& user) -> absl::Status {
    held = user.held;
    if (user.enabled == enabled) return absl::OkStatus();
    user.enabled = enabled;
    if (!enabled) RETURN_IF_ERROR(EndAccess(tx, user.id));
    tx.Audit({std::string(caller.id()), enabled ? "user.enable" : "user.disable", user.id,
              user.username});
    // The owner's logins failed meanwhile, with the right password too.
    if (enabled) RETURN_IF_ERROR(guesses_.Refill(tx, caller.id(), {user.id, user.username}));
    return rows::SaveUser(tx, user);
  }));
  return held;
}

absl::StatusOr<int64_t> Users::Unlock(const Caller& caller, std::string_view username) {
  int64_t locked = 0;
  RETURN_IF_ERROR(Change(username, [&](Transaction& tx, rows::User& user) -> absl::Status {
    locked = 0;
    for (const LoginMethod* method : logins_.methods()) {
      ASSIGN_OR_RETURN(const int64_t count, method->CountLocked(tx, user.id));
      locked += count;
    }
    tx.Audit({std::string(caller.id()), "user.unlock", user.id, user.username});
    return rows::DeleteGuessBucket(tx, guesses_.SharedBucket(user.username));
  }));
  return locked;
}

// A spare sign-up ticket must not let a name's former owner take it back.
absl::Status Users::ReleaseName(Transaction& tx, std::string_view username) const {
  RETURN_IF_ERROR(rows::DeleteTickets(tx, rows::kSignupTicket, username));
  return rows::DeleteGuessBucket(tx, guesses_.SharedBucket(username));
}

absl::Status Users::Rename(const Caller& caller, std::string_view username,
                           std::string_view raw_new_username) {
  const absl::StatusOr<NewUsername> new_name = ParseNewUsername(raw_new_username, limits_);
  if (!new_name.ok()) {
    return InvalidField("new_username",
                        "is not valid: " + std::string(new_name.status().message()));
  }
  return Change(username, [&](Transaction& tx, rows::User& user) -> absl::Status {
    if (user.shown_name() == new_name->typed) return absl::OkStatus();
    const std::string old_name = user.username;
    const std::string plain = PlainName(new_name->normal);
    if (old_name != new_name->normal) {
      ASSIGN_OR_RETURN(const bool taken, rows::HasTwin(tx, plain, user.id));
      if (taken) return UsernameTaken("new_username");
    }
    GiveName(user, *new_name, plain);
    // The guesses were at the password, which stays.
    ASSIGN_OR_RETURN(const rows::GuessBucket guesses,
                     rows::ReadGuessBucket(tx, guesses_.SharedBucket(old_name)));
    RETURN_IF_ERROR(ReleaseName(tx, old_name));
    RETURN_IF_ERROR(rows::SaveGuessBucket(tx, guesses_.SharedBucket(user.username), guesses));
    // The name is often the address to which they were mailed.
    RETURN_IF_ERROR(rows::DeleteTicketsOfUser(tx, user.id, /*except_purpose=*/kStepTicket));
    tx.Audit({std::string(caller.id()), "user.rename", user.id, user.username});
    return rows::SaveUser(tx, user);
  });
}

absl::Status Users::Remove(Transaction& tx, const Caller& caller, const rows::User& user) const {
  RETURN_IF_ERROR(EndAccess(tx, user.id));
  RETURN_IF_ERROR(ReleaseName(tx, user.username));
  RETURN_IF_ERROR(rows::DeleteParcelsOfUser(tx, user.id));
  tx.Audit({std::string(caller.id()), "user.delete", user.id, user.username});
  for (const LoginMethod* method : logins_.methods())
    RETURN_IF_ERROR(method->OnDeletion(tx, user.id));
  return rows::DeleteUser(tx, user.id);
}

absl::Status Users::Delete(const Caller& caller, std::string_view username) {
  return Change(username,
                [&](Transaction& tx, rows::User& user) { return Remove(tx, caller, user); });
}

absl::StatusOr<std::string> Users::FindToErase(std::string_view raw_username) {
  ASSIGN_OR_RETURN(const std::string username, NormaliseUsername(raw_username, limits_));
  return store_.ReadValue([&](Transaction& tx) -> absl::StatusOr<std::string> {
    ASSIGN_OR_RETURN(const auto holder, rows::FindUser(tx, username));
    ASSIGN_OR_RETURN(const auto ids, rows::ListUsersEverNamed(tx, username));
    std::set<std::string> meant;
    if (holder) meant.insert(holder->id);
    for (const std::string& id : ids) {
      ASSIGN_OR_RETURN(const auto renamed, rows::FindUserById(tx, id));
      if (!renamed) meant.insert(id);
    }
    if (meant.empty()) return UserNotFound();
    if (meant.size() == 1) return *meant.begin();
    return InvalidField("username",
                        "fits several users, deleted ones included; give an ID from the audit log");
  });
}

// The search is long, and so is kept out of the writes, which hold up all others.
absl::StatusOr<int64_t> Users::Erase(const Caller& caller, std::string_view id) {
  RETURN_IF_ERROR(CheckLabel("id", id, limits_.name_bytes));
  RETURN_IF_ERROR(store_.Write(store::Scope::Everything(), [&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(const auto user, rows::FindUserById(tx, id));
    return user ? Remove(tx, caller, *user) : absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(const auto entries, store_.ReadValue([&](Transaction& tx) {
    return rows::ListEntriesNaming(tx, id);
  }));
  if (entries.empty()) return 0;
  RETURN_IF_ERROR(store_.Write(store::Scope::Everything(), [&](Transaction& tx) {
    tx.Audit({std::string(caller.id()), "user.erase", std::string(id), ""});
    return rows::EraseNames(tx, store_.audit_chain(), entries);
  }));
  return std::ssize(entries);
}

// An ID comes first, since anyone may take another user's ID as a name.
absl::StatusOr<bool> Users::Confirm(Transaction& tx, const Caller& caller,
                                    const std::string& id_or_name) const {
  ASSIGN_OR_RETURN(std::optional<rows::User> user, rows::FindUserById(tx, id_or_name));
  if (const auto name = NormaliseUsername(id_or_name, limits_); !user && name.ok()) {
    ASSIGN_OR_RETURN(user, rows::FindUser(tx, *name));
  }
  if (!user) return HeldNotFound(id_or_name);
  if (!user->held) return false;
  user->held = false;
  RETURN_IF_ERROR(rows::SaveUser(tx, *user));
  tx.Audit({std::string(caller.id()), "user.confirm", user->id, user->username});
  // The owner's logins failed during the hold, with the right password too.
  RETURN_IF_ERROR(guesses_.Refill(tx, caller.id(), {user->id, user->username}));
  return true;
}

HeldKind Users::Held() const {
  return {rows::ListHeldUsers, std::bind_front(&Users::Confirm, this)};
}

}  // namespace curvet
