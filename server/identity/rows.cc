#include "identity/rows.h"

#include <deque>
#include <map>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "store/audit_chain.h"
#include "store/table_spec.h"

#define SELECT_USERS                                                                \
  "SELECT id, username, enabled, create_time, typed_name, plain_name, epoch, tag, " \
  "last_login_time FROM users "

#define SELECT_SESSIONS                                                               \
  "SELECT id, user_id, methods, credential, family_hash, refresh_hash, create_time, " \
  "refresh_time, expire_time, account_hash, previous_hash, refresh_salt, tag, "       \
  "browser_name FROM sessions WHERE expire_time > $1 AND "

namespace curvet::rows {
namespace {

constexpr int64_t kNoEpoch = -1;

Secret TaggedFields(const User& user, int64_t epoch) {
  Secret fields = Encode({"users", user.id, user.username, user.enabled, user.create_time});
  if (epoch != 0 || !user.typed_name.empty()) fields += Encode({epoch, user.typed_name});
  return fields;
}

absl::StatusOr<std::vector<User>> SelectUsers(Transaction& tx, const char* sql, Params params) {
  int64_t epoch = 0;  // of the row that was parsed last
  const auto parse = [&](const Row& row) {
    epoch = row.Int(6);
    return User{row.String(0), row.String(1),          row.Flag(2), row.Time(3), row.String(4),
                row.String(5), epoch != tx.user_epoch, row.Time(8)};
  };
  return SelectTagged(tx, sql, params, 7, parse,
                      [&](const User& user) { return TaggedFields(user, epoch); });
}

absl::Status SaveUsers(Transaction& tx, const Scope& needs, std::span<const User> users) {
  std::deque<std::string> tags;
  std::vector<Param> values;
  for (const User& user : users) {
    const int64_t epoch = user.held ? kNoEpoch : tx.user_epoch;
    values.insert(
        values.end(),
        {user.id, user.username, user.enabled, user.create_time, user.typed_name, user.plain_name,
         epoch, Blob{tags.emplace_back(tx.keyring.Tag(TaggedFields(user, epoch)))}});
  }
  return tx.ExecuteForAll(
      needs,
      "INSERT INTO users (id, username, enabled, create_time, typed_name, plain_name, epoch, tag) "
      "VALUES ",
      " ON CONFLICT (id) DO UPDATE SET username = excluded.username, enabled = excluded.enabled, "
      "typed_name = excluded.typed_name, plain_name = excluded.plain_name, epoch = excluded.epoch, "
      "tag = excluded.tag",
      values, 8);
}

}  // namespace

absl::Status SaveUser(Transaction& tx, const User& user) {
  return SaveUsers(tx, Scope::Everything(), {&user, 1});
}

absl::Status InsertUsers(Transaction& tx, std::span<const User> users) {
  Scope needs = Scope::Nothing();
  for (const User& user : users)
    needs = needs + Scope::Username(user.plain_name.empty() ? user.username : user.plain_name);
  return SaveUsers(tx, needs, users);
}

absl::StatusOr<std::optional<User>> FindUser(Transaction& tx, std::string_view username) {
  return First(SelectUsers(tx, SELECT_USERS "WHERE username = $1", {username}));
}

absl::StatusOr<std::optional<User>> FindUserById(Transaction& tx, std::string_view id) {
  return First(SelectUsers(tx, SELECT_USERS "WHERE id = $1", {id}));
}

absl::Status SaveLastLogin(Transaction& tx, std::string_view id) {
  return tx.Execute(Scope::User(id), "UPDATE users SET last_login_time = $2 WHERE id = $1",
                    {id, tx.now()});
}

absl::StatusOr<std::vector<User>> ListUsers(Transaction& tx, std::string_view after, int64_t limit,
                                            std::string_view part) {
  if (part.empty()) {
    return SelectUsers(tx, SELECT_USERS "WHERE username > $1 ORDER BY username LIMIT $2",
                       {after, limit});
  }
  const std::string pattern =
      "%" + absl::StrReplaceAll(std::string(part), {{"!", "!!"}, {"%", "!%"}, {"_", "!_"}}) + "%";
  return SelectUsers(tx,
                     SELECT_USERS
                     "WHERE username > $1 AND (id = $3 OR username LIKE $4 ESCAPE '!' OR "
                     "plain_name LIKE $4 ESCAPE '!' OR id IN (SELECT user_id FROM profiles WHERE "
                     "search_text LIKE $4 ESCAPE '!')) ORDER BY username LIMIT $2",
                     {after, limit, part, pattern});
}

// `plain_name <> ''` lets a statement use that column's partial index.
absl::StatusOr<bool> HasTwin(Transaction& tx, std::string_view plain_name,
                             std::string_view except_id) {
  return tx.sql.Any(
      "SELECT 1 FROM users WHERE username = $1 AND id <> $2 UNION ALL "
      "SELECT 1 FROM users WHERE plain_name = $1 AND plain_name <> '' AND id <> $2",
      {plain_name, except_id});
}

absl::StatusOr<std::set<std::string>> FindTakenNames(Transaction& tx,
                                                     std::span<const std::string> plain_names) {
  const std::vector<Param> keys(plain_names.begin(), plain_names.end());
  const auto select = [](Transaction& in, const char* sql, Params params) {
    return in.sql.All(sql, params, [](const Row& row) { return row.String(0); });
  };
  const auto by_plain_name = [&] {
    return SelectIn(tx, "SELECT plain_name FROM users WHERE plain_name <> '' AND plain_name IN", {},
                    keys, select);
  };
  tx.sql.ReadAhead([&] { by_plain_name().IgnoreError(); });
  ASSIGN_OR_RETURN(const auto same,
                   SelectIn(tx, "SELECT username FROM users WHERE username IN", {}, keys, select));
  ASSIGN_OR_RETURN(const auto twins, by_plain_name());
  std::set<std::string> taken(same.begin(), same.end());
  taken.insert(twins.begin(), twins.end());
  return taken;
}

absl::StatusOr<bool> HasOpenPlainNames(Transaction& tx) {
  return tx.sql.Any("SELECT 1 FROM users WHERE plain_name = ' ' AND plain_name <> '' LIMIT 1");
}

absl::Status FillPlainNames(Transaction& tx, int64_t limit,
                            absl::FunctionRef<std::string(std::string_view)> plain_of) {
  ASSIGN_OR_RETURN(
      const std::vector<std::string> usernames,
      tx.sql.All("SELECT username FROM users WHERE plain_name = ' ' AND plain_name <> '' LIMIT $1",
                 {limit}, [](const Row& row) { return row.String(0); }));
  for (const std::string& username : usernames) {
    RETURN_IF_ERROR(tx.sql.Execute("UPDATE users SET plain_name = $2 WHERE username = $1",
                                   {username, plain_of(username)}));
  }
  return absl::OkStatus();
}

absl::Status DeleteUser(Transaction& tx, std::string_view id) {
  return tx.sql.Execute("DELETE FROM users WHERE id = $1", {id});
}

absl::StatusOr<std::vector<Held>> ListHeldUsers(Transaction& tx, std::string_view after,
                                                int64_t limit) {
  return tx.sql.All(
      "SELECT id, COALESCE(NULLIF(typed_name, ''), username) FROM users "
      "WHERE epoch <> $1 AND id > $2 ORDER BY id LIMIT $3",
      {tx.user_epoch, after, limit}, ParseHeld);
}

absl::StatusOr<std::vector<std::string>> ListUsersEverNamed(Transaction& tx,
                                                            std::string_view username) {
  return tx.sql.All(
      "SELECT subject FROM audit WHERE detail = $1 "
      "AND action IN ('user.create', 'user.rename', 'user.delete')",
      {username}, [](const Row& row) { return row.String(0); });
}

// The detail of such an entry is the user's name. A sign-up ticket comes before its user, and is
// filed under the name.
#define NAMES_THE_USER                 \
  "subject = $1 AND detail <> '' AND " \
  "(action LIKE 'user.%' OR action IN ('pin.invite', 'pin.reset', 'pin.clear'))"

absl::StatusOr<std::vector<store::AuditEntry>> ListEntriesNaming(Transaction& tx,
                                                                 std::string_view user_id) {
  return tx.sql.All("SELECT " AUDIT_COLUMNS " FROM audit WHERE " NAMES_THE_USER
                    " OR action = 'ticket.create' AND detail = $2 AND subject IN "
                    "(SELECT detail FROM audit WHERE " NAMES_THE_USER ")",
                    {user_id, kSignupTicket}, store::ParseAuditEntry);
}

// Each loses its name. But one that was edited, or that only an edited one ties to the user, gets
// no new proof, and so goes on failing to verify.
absl::Status EraseNames(Transaction& tx, const store::AuditChain& chain,
                        std::vector<store::AuditEntry> entries) {
  const auto is_ticket = [](const store::Change& change) {
    return change.action == "ticket.create";
  };
  std::set<std::string> names;
  for (const store::AuditEntry& entry : entries) {
    if (!is_ticket(entry.change) && chain.Open(entry)) names.insert(entry.change.detail);
  }
  std::vector<Param> values;
  for (store::AuditEntry& entry : entries) {
    store::Change& change = entry.change;
    std::string& name = is_ticket(change) ? change.subject : change.detail;
    const bool is_genuine = chain.Open(entry) && names.contains(name);
    name.clear();
    if (is_genuine) entry.proof = chain.ProveAgain(entry);
    values.insert(values.end(), {entry.sequence, change.subject, change.detail, Blob{entry.proof}});
  }
  tx.Scrub();
  return tx.ExecuteForAll(
      Scope::Everything(),
      "UPDATE audit SET subject = column2, detail = column3, proof = column4 FROM (VALUES ",
      ") AS erased WHERE sequence = column1", values, 4);
}

absl::Status EndOtherCredentials(Transaction& tx, std::string_view actor, std::string_view user_id,
                                 bool keep) {
  for (const store::TableSpec& spec : store::TableSpecs()) {
    for (const store::Ending& ending : spec.after_new_password) {
      if (keep && !ending.even_if_kept) continue;
      RETURN_IF_ERROR(tx.sql.Query(ending.statement, {user_id}, [&](const Row& row) {
        tx.Audit({std::string(actor), ending.audit_action, row.String(0), row.String(1)});
      }));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> ListRequiredSteps(Transaction& tx,
                                                           std::string_view user_id) {
  static const auto queries = [] {
    std::multimap<std::string, std::string> by_method;
    for (const store::TableSpec& spec : store::TableSpecs()) {
      if (spec.required_step == nullptr) continue;
      by_method.emplace(spec.required_step,
                        std::string("SELECT 1 FROM ") + spec.name + " WHERE user_id = $1");
    }
    return by_method;
  }();
  std::vector<std::string> methods;
  for (const auto& [method, query] : queries) {
    ASSIGN_OR_RETURN(const bool required, tx.sql.Any(query.c_str(), {user_id}));
    if (required) methods.push_back(method);
  }
  return methods;
}

namespace {

Secret TaggedFields(const SessionRow& session, int64_t epoch) {
  Secret fields =
      Encode({"sessions", session.id, session.user_id, absl::StrJoin(session.methods, " "),
              session.credential, session.family_hash, session.refresh_hash, session.create_time,
              session.refresh_time, session.expire_time, epoch});
  // Rows from before these columns keep their tags.
  if (!session.account_hash.empty() || !session.previous_hash.empty() ||
      !session.refresh_salt.empty()) {
    fields += Encode({session.account_hash, session.previous_hash, session.refresh_salt});
  }
  return fields;
}

absl::StatusOr<std::vector<SessionRow>> SelectSessions(Transaction& tx, const char* sql, Param key,
                                                       absl::Time live_at) {
  const auto parse = [](const Row& row) {
    return SessionRow{row.String(0), row.String(1),  absl::StrSplit(row.String(2), ' '),
                      row.String(3), row.String(4),  row.String(5),
                      row.Time(6),   row.Time(7),    row.Time(8),
                      row.String(9), row.String(10), row.String(11),
                      row.String(13)};
  };
  return SelectTagged(tx, sql, {live_at, key}, 12, parse,
                      [&](const SessionRow& session) { return TaggedFields(session, tx.epoch); });
}

}  // namespace

absl::Status SaveSession(Transaction& tx, const SessionRow& session) {
  return tx.Execute(
      Scope::User(session.user_id),
      "INSERT INTO sessions (id, user_id, methods, credential, family_hash, refresh_hash, "
      "create_time, refresh_time, expire_time, tag, account_hash, previous_hash, refresh_salt, "
      "browser_name) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) "
      "ON CONFLICT (id) DO UPDATE SET refresh_hash = $6, refresh_time = $8, tag = $10, "
      "previous_hash = $12, refresh_salt = $13",
      {session.id, session.user_id, absl::StrJoin(session.methods, " "), session.credential,
       Blob{session.family_hash}, Blob{session.refresh_hash}, session.create_time,
       session.refresh_time, session.expire_time,
       Blob{tx.keyring.Tag(TaggedFields(session, tx.epoch))}, Blob{session.account_hash},
       Blob{session.previous_hash}, Blob{session.refresh_salt}, session.browser_name});
}

absl::StatusOr<std::optional<SessionRow>> FindSession(Transaction& tx, std::string_view id) {
  return First(SelectSessions(tx, SELECT_SESSIONS "id = $2", id, tx.now()));
}

absl::StatusOr<std::optional<SessionRow>> FindSessionByFamily(Transaction& tx,
                                                              std::string_view family_hash) {
  return First(
      SelectSessions(tx, SELECT_SESSIONS "family_hash = $2", Blob{family_hash}, absl::UnixEpoch()));
}

absl::StatusOr<std::vector<SessionRow>> ListSessions(Transaction& tx, std::string_view user_id) {
  return SelectSessions(tx, SELECT_SESSIONS "user_id = $2 ORDER BY create_time DESC", user_id,
                        tx.now());
}

absl::StatusOr<bool> DeleteSession(Transaction& tx, std::string_view user_id, std::string_view id) {
  return tx.Any(Scope::User(user_id),
                "DELETE FROM sessions WHERE user_id = $1 AND id = $2 RETURNING 1", {user_id, id});
}

absl::Status DeleteSessions(Transaction& tx, std::string_view user_id, std::string_view except_id) {
  return tx.Execute(Scope::User(user_id), "DELETE FROM sessions WHERE user_id = $1 AND id <> $2",
                    {user_id, except_id});
}

absl::Status DeleteSessionsOfCredential(Transaction& tx, std::string_view user_id,
                                        std::string_view credential) {
  return tx.Execute(Scope::User(user_id),
                    "DELETE FROM sessions WHERE user_id = $1 AND credential = $2",
                    {user_id, credential});
}

// SQLite takes OFFSET only after a LIMIT. One statement with NOT IN would build a temporary table.
absl::Status TrimSessions(Transaction& tx, std::string_view user_id, int64_t count) {
  ASSIGN_OR_RETURN(const std::vector<std::string> stale,
                   tx.sql.All("SELECT id FROM sessions WHERE user_id = $1 "
                              "ORDER BY refresh_time DESC LIMIT 1000000 OFFSET $2",
                              {user_id, count}, [](const Row& row) { return row.String(0); }));
  for (const std::string& id : stale) {
    RETURN_IF_ERROR(tx.Execute(Scope::User(user_id), "DELETE FROM sessions WHERE id = $1", {id}));
  }
  return absl::OkStatus();
}

namespace {

Secret TaggedFields(const Ticket& ticket, absl::Time expire_time, int64_t epoch) {
  return Encode(
      {"tickets", ticket.secret_hash, ticket.purpose, ticket.subject, expire_time, epoch});
}

}  // namespace

absl::Status InsertTicket(Transaction& tx, const Ticket& ticket, absl::Time expire_time,
                          std::string_view maker) {
  return tx.Execute(Scope::User(ticket.subject),
                    "INSERT INTO tickets (secret_hash, purpose, subject, expire_time, tag, maker) "
                    "VALUES ($1, $2, $3, $4, $5, $6)",
                    {Blob{ticket.secret_hash}, ticket.purpose, ticket.subject, expire_time,
                     Blob{tx.keyring.Tag(TaggedFields(ticket, expire_time, tx.epoch))}, maker});
}

absl::StatusOr<bool> IsTicketValid(Transaction& tx, const Ticket& ticket) {
  ASSIGN_OR_RETURN(
      const auto found,
      tx.sql.One("SELECT expire_time, tag FROM tickets "
                 "WHERE secret_hash = $1 AND purpose = $2 AND subject = $3 AND expire_time > $4",
                 {Blob{ticket.secret_hash}, ticket.purpose, ticket.subject, tx.now()},
                 [](const Row& row) { return std::pair(row.Time(0), row.String(1)); }));
  if (!found) return false;
  const auto& [expire_time, tag] = *found;
  RETURN_IF_ERROR(tx.keyring.CheckTag(tag, TaggedFields(ticket, expire_time, tx.epoch)));
  return true;
}

absl::StatusOr<bool> WasMadeByToken(Transaction& tx, std::string_view secret_hash) {
  return tx.sql.Any("SELECT 1 FROM tickets WHERE secret_hash = $1 AND maker <> ''",
                    {Blob{secret_hash}});
}

absl::Status DeleteTicket(Transaction& tx, const Ticket& ticket) {
  return tx.Execute(Scope::User(ticket.subject), "DELETE FROM tickets WHERE secret_hash = $1",
                    {Blob{ticket.secret_hash}});
}

absl::Status DeleteTickets(Transaction& tx, std::string_view purpose, std::string_view subject) {
  return tx.Execute(Scope::User(subject), "DELETE FROM tickets WHERE purpose = $1 AND subject = $2",
                    {purpose, subject});
}

absl::Status DeleteTicketsOfUser(Transaction& tx, std::string_view user_id,
                                 std::string_view except_purpose) {
  return tx.Execute(Scope::User(user_id),
                    "DELETE FROM tickets WHERE subject = $1 AND purpose NOT IN ($2, $3)",
                    {user_id, kSignupTicket, except_purpose});
}

absl::Status DeleteTicketsMadeBy(Transaction& tx, std::string_view maker) {
  return tx.sql.Execute("DELETE FROM tickets WHERE maker = $1", {maker});
}

absl::StatusOr<GuessBucket> ReadGuessBucket(Transaction& tx, const BucketId& id) {
  GuessBucket bucket{.full_time = tx.now(), .expire_time = tx.now()};
  RETURN_IF_ERROR(tx.sql.Query(
      "SELECT full_time, failures, expire_time, guess_time FROM guess_buckets "
      "WHERE id = $1 AND (expire_time IS NULL OR expire_time > $2)",
      {Blob{id.hash}, tx.now()},
      [&](const Row& row) { bucket = {row.Time(0), row.Int(1), row.Time(2), row.Time(3)}; }));
  return bucket;
}

absl::Status SaveGuessBucket(Transaction& tx, const BucketId& id, const GuessBucket& bucket) {
  if (bucket.expire_time <= tx.now()) return DeleteGuessBucket(tx, id);
  return tx.Execute(
      id.scope,
      "INSERT INTO guess_buckets (id, full_time, failures, expire_time, guess_time) "
      "VALUES ($1, $2, $3, $4, $5) "
      "ON CONFLICT (id) DO UPDATE SET full_time = $2, failures = $3, expire_time = $4, guess_time "
      "= $5",
      {Blob{id.hash}, bucket.full_time, bucket.failures, bucket.expire_time, bucket.guess_time});
}

absl::Status DeleteGuessBuckets(Transaction& tx, std::span<const BucketId> ids) {
  Scope needs = Scope::Nothing();
  std::vector<Param> hashes;
  for (const BucketId& id : ids) {
    needs = needs + id.scope;
    hashes.emplace_back(Blob{id.hash});
  }
  return tx.ExecuteForAll(needs, "DELETE FROM guess_buckets WHERE id IN (", ")", hashes, 1);
}

absl::Status DeleteGuessBucket(Transaction& tx, const BucketId& id) {
  return tx.Execute(id.scope, "DELETE FROM guess_buckets WHERE id = $1", {Blob{id.hash}});
}

}  // namespace curvet::rows
