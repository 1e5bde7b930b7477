// Users, their sessions, tickets, and buckets of guesses.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "store/audit.h"
#include "store/rows.h"

namespace curvet::rows {

struct User {
  std::string id;
  std::string username;  // normalised
  bool enabled = true;
  absl::Time create_time;
  // Each of these two is empty if it would be the same as `username`.
  std::string typed_name = {};
  std::string plain_name = {};  // which the name's twins share
  bool held = false;            // since a restore
  absl::Time last_login_time = kNever;

  bool MayLogIn() const { return enabled && !held; }
  // For people and applications: it may be a mail address, which normalising would change.
  const std::string& shown_name() const { return typed_name.empty() ? username : typed_name; }
};

// Inserts the user, or updates the one with that ID.
absl::Status SaveUser(Transaction& tx, const User& user);
// Each has a fresh ID, so this needs only the scopes of their plain names.
absl::Status InsertUsers(Transaction& tx, std::span<const User> users);
absl::StatusOr<std::optional<User>> FindUser(Transaction& tx, std::string_view username);
absl::StatusOr<std::optional<User>> FindUserById(Transaction& tx, std::string_view id);
absl::Status SaveLastLogin(Transaction& tx, std::string_view id);
// By name. If `part` is not empty, only those whose ID it is, or whose plain name or profile's
// search text holds it.
absl::StatusOr<std::vector<User>> ListUsers(Transaction& tx, std::string_view after, int64_t limit,
                                            std::string_view part = "");
// Whether a user other than `except_id` has this plain name.
absl::StatusOr<bool> HasTwin(Transaction& tx, std::string_view plain_name,
                             std::string_view except_id);
// Those of them that a user has.
absl::StatusOr<std::set<std::string>> FindTakenNames(Transaction& tx,
                                                     std::span<const std::string> plain_names);
// A migration leaves some plain names open. The second computes up to `limit` of them.
absl::StatusOr<bool> HasOpenPlainNames(Transaction& tx);
absl::Status FillPlainNames(Transaction& tx, int64_t limit,
                            absl::FunctionRef<std::string(std::string_view)> plain_of);
// With every row that refers to the user.
absl::Status DeleteUser(Transaction& tx, std::string_view id);

absl::StatusOr<std::vector<Held>> ListHeldUsers(Transaction& tx, std::string_view after,
                                                int64_t limit);

// The IDs of all users who have had this normalised name, renamed and deleted ones too.
absl::StatusOr<std::vector<std::string>> ListUsersEverNamed(Transaction& tx,
                                                            std::string_view username);

// The audit entries that may hold a name of this user's. It reads the whole log.
absl::StatusOr<std::vector<store::AuditEntry>> ListEntriesNaming(Transaction& tx,
                                                                 std::string_view user_id);
absl::Status EraseNames(Transaction& tx, const store::AuditChain& chain,
                        std::vector<store::AuditEntry> entries);

// Runs each table's `after_new_password`.
absl::Status EndOtherCredentials(Transaction& tx, std::string_view actor, std::string_view user_id,
                                 bool keep);

// The methods with which the user must finish a login, by the tables' specs.
absl::StatusOr<std::vector<std::string>> ListRequiredSteps(Transaction& tx,
                                                           std::string_view user_id);

// A user's login. Only the hashes of its tokens are stored. No function finds one that has expired.
struct SessionRow {
  std::string id;
  std::string user_id;
  std::vector<std::string> methods;
  std::string credential;
  std::string family_hash;
  std::string refresh_hash;
  absl::Time create_time;
  absl::Time refresh_time;
  absl::Time expire_time;
  std::string account_hash;
  std::string previous_hash;  // of the refresh token that was spent last, if any
  std::string refresh_salt;   // which, with that token, gives the current one
  std::string browser_name = {};
};

// Inserts the session, or updates its refresh token.
absl::Status SaveSession(Transaction& tx, const SessionRow& session);

absl::StatusOr<std::optional<SessionRow>> FindSession(Transaction& tx, std::string_view id);
// This one also finds a session that has expired.
absl::StatusOr<std::optional<SessionRow>> FindSessionByFamily(Transaction& tx,
                                                              std::string_view family_hash);
// The newest first.
absl::StatusOr<std::vector<SessionRow>> ListSessions(Transaction& tx, std::string_view user_id);

// Whether the user had that session.
absl::StatusOr<bool> DeleteSession(Transaction& tx, std::string_view user_id, std::string_view id);
absl::Status DeleteSessions(Transaction& tx, std::string_view user_id,
                            std::string_view except_id = "");
absl::Status DeleteSessionsOfCredential(Transaction& tx, std::string_view user_id,
                                        std::string_view credential);
// Keeps the `count` that were refreshed last.
absl::Status TrimSessions(Transaction& tx, std::string_view user_id, int64_t count);

// The subject of this one is a username, which may be spelt like an ID. Any other's is a user's ID.
inline constexpr std::string_view kSignupTicket = "signup";

// A single-use secret that an administrator or a login hands out. Only its hash is stored.
struct Ticket {
  std::string_view secret_hash;
  std::string_view purpose;
  std::string_view subject;
};

// `maker` is an API token's ID, or empty.
absl::Status InsertTicket(Transaction& tx, const Ticket& ticket, absl::Time expire_time,
                          std::string_view maker);

// Whether just this ticket exists, and has not expired.
absl::StatusOr<bool> IsTicketValid(Transaction& tx, const Ticket& ticket);

absl::StatusOr<bool> WasMadeByToken(Transaction& tx, std::string_view secret_hash);

absl::Status DeleteTicket(Transaction& tx, const Ticket& ticket);
absl::Status DeleteTickets(Transaction& tx, std::string_view purpose, std::string_view subject);
absl::Status DeleteTicketsOfUser(Transaction& tx, std::string_view user_id,
                                 std::string_view except_purpose = "");
absl::Status DeleteTicketsMadeBy(Transaction& tx, std::string_view maker);

struct BucketId {
  std::string hash;
  Scope scope;  // of the writes that count its guesses
};

struct GuessBucket {
  absl::Time full_time;  // when every guess will have been given back
  int64_t failures = 0;  // in a row
  absl::Time expire_time;
  absl::Time guess_time = absl::UnixEpoch();  // of the last guess
};

// A bucket that is not stored, or has expired, is full and has no failures.
absl::StatusOr<GuessBucket> ReadGuessBucket(Transaction& tx, const BucketId& id);
absl::Status SaveGuessBucket(Transaction& tx, const BucketId& id, const GuessBucket& bucket);
absl::Status DeleteGuessBucket(Transaction& tx, const BucketId& id);
absl::Status DeleteGuessBuckets(Transaction& tx, std::span<const BucketId> ids);

}  // namespace curvet::rows
