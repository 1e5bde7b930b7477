#include "store/postgres_connection.h"

#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/byte_strings.h"
#include "base/errors.h"
#include "base/hex_or_base64.h"
#include "base/log.h"
#include "store/postgres_url.h"

namespace curvet::store {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kText = 25;
constexpr std::string_view kQueryCanceled = "57014";

// PostgreSQL ends a statement that takes this long. If it has not said so kReplyMargin later, it
// counts as unreachable.
constexpr std::chrono::seconds kReadTimeout = 5s;
constexpr std::chrono::seconds kWriteTimeout = 10s;
constexpr std::chrono::seconds kScriptTimeout = 24h;
constexpr std::chrono::seconds kReplyMargin = 1s;

// A replica that stalls or is cut off loses the write lock before the others tire of waiting.
constexpr char kSessionSetup[] =
    "SET idle_in_transaction_session_timeout = '5s'; SET tcp_user_timeout = '5s';"
    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1;"
    "SET bytea_output = hex; SET client_encoding = 'UTF8';"
    "SELECT set_config('synchronous_commit', 'on', false) "
    "WHERE current_setting('synchronous_commit') = 'off'";
// Syncing a large backup, or reading one from a pipe, is a long pause.
constexpr char kBulkSetup[] = ";SET idle_in_transaction_session_timeout = 0";

// At READ COMMITTED each statement sees what the last holder of the lock has committed. A stricter
// level would take its snapshot before the wait. The lock's number is "curvet" in ASCII.
constexpr char kBeginWrite[] = "BEGIN ISOLATION LEVEL READ COMMITTED";
constexpr char kLock[] = "SELECT pg_advisory_xact_lock(109356082685300)";
constexpr char kShareLock[] = "SELECT pg_advisory_xact_lock_shared(109356082685300)";
// Taken last, and held for the commit alone.
constexpr char kLockCommitOrder[] = "SELECT pg_advisory_xact_lock(109356082685301)";
constexpr char kBeginRead[] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
constexpr char kReadState[] =
    "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint, "
    "(pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean)::int, "
    "current_setting('curvet.session', true)";
constexpr char kReadTag[] = "SELECT tag FROM deployment";
// Their first number is "curv" in ASCII.
constexpr char kLockScope[] =
    "SELECT pg_advisory_xact_lock(1668641398, n) FROM unnest($1::int[]) AS n";
constexpr char kSetTimeout[] = "SELECT set_config('statement_timeout', $1, true)";

std::string SetTimeout(std::chrono::seconds timeout) {
  return absl::StrCat("SET LOCAL statement_timeout = '", timeout.count(), "s';");
}

// Every version must give a name the same lock; two names that share one only wait for each other.
// The locks are taken in order, and so cannot deadlock.
std::string LockNumbers(const LockNames& scope) {
  std::set<uint32_t> numbers;
  for (const std::string& name : scope) {
    uint32_t number = 0;
    for (const uint8_t byte : Blake2b(name).substr(0, 4)) number = number << 8 | byte;
    numbers.insert(number >> 1);
  }
  return absl::StrCat("{", absl::StrJoin(numbers, ","), "}");
}

// PostgreSQL's TEXT cannot hold NUL. This keeps the order of strings, and their prefixes.
std::string EscapeText(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == 0 || c == 1) escaped += '\1';
    escaped += c == 0 || c == 1 ? static_cast<char>(c + 1) : c;
  }
  return escaped;
}

std::string UnescapeText(const char* escaped) {
  std::string text;
  for (const char* c = escaped; *c != 0; ++c) {
    text += c[0] == 1 && c[1] != 0 ? static_cast<char>(*++c - 1) : *c;
  }
  return text;
}

class PostgresRow final : public Row {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  bool IsNull(int column) const override { return PQgetisnull(result_, row_, column) != 0; }
  int64_t Int(int column) const override { return std::strtoll(Text(column), nullptr, 10); }
  std::string String(int column) const override {
    if (IsNull(column)) return "";
    if (PQftype(result_, column) != kBytea) return UnescapeText(Text(column));
    return DecodeHex(Text(column) + 2).value_or("");  // after "\x"
  }

 private:
  const char* Text(int column) const { return PQgetvalue(result_, row_, column); }

  const PGresult* result_;
  int row_;
};

// Leaves out the error's detail, which may quote a row.
absl::Status StatementError(const PGresult* result) {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  if (state == nullptr || message == nullptr) return PostgresUnreachable();
  if (std::string_view(state) == "22021")
    return InvalidField("request", "has text that is not UTF-8");
  return Error(absl::StatusCode::kUnavailable, "DATABASE_UNAVAILABLE",
               absl::StrCat("the database failed: ", message));
}

// Its settings and prepared statements would be another client's.
absl::Status SessionIsShared() {
  return absl::FailedPreconditionError(
      "a pooler shares PostgreSQL's sessions between clients, as PgBouncer does in transaction "
      "mode; use pool_mode = session, or connect to PostgreSQL directly");
}

// The table that a statement changes: "" for none, and nothing if it may be any.
std::optional<std::string_view> TableChangedBy(std::string_view sql) {
  if (sql.starts_with("SELECT ") || sql.starts_with("SAVEPOINT ")) return "";
  for (const std::string_view verb : {"INSERT INTO ", "DELETE FROM ", "UPDATE "}) {
    if (sql.starts_with(verb))
      return sql.substr(verb.size(), sql.find(' ', verb.size()) - verb.size());
  }
  return std::nullopt;
}

}  // namespace

// Its parameters are the arrays that libpq takes, all in binary.
struct PostgresConnection::Statement {
  Statement(const char* text, Params params)
      : sql(text), count(static_cast<int>(params.size())), formats(params.size(), 1) {
    storage.reserve(params.size());  // so that `values` stay valid
    for (const Param& param : params) std::visit([this](auto value) { Add(value); }, param);
  }

  void Add(std::string_view text) { Add(kText, EscapeText(text)); }
  void Add(Blob blob) { Add(kBytea, std::string(blob.bytes)); }
  void Add(int64_t value) {
    std::string bytes;
    for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
    Add(kBigint, std::move(bytes));
  }
  void Add(absl::Time time) {
    Add(absl::ToUnixMillis(time));
    if (time == kNever) values.back() = nullptr;
  }
  void Add(Oid type, std::string bytes) {
    types.push_back(type);
    sizes.push_back(static_cast<int>(bytes.size()));
    values.push_back(storage.emplace_back(std::move(bytes)).data());
  }

  const char* sql;
  int count;
  std::vector<int> formats;
  std::vector<Oid> types;
  std::vector<int> sizes;
  std::vector<const char*> values;
  std::vector<std::string> storage;
  bool prepares = false;
  Result result{nullptr, PQclear};
};

absl::Status PostgresUnreachable() {
  return Error(absl::StatusCode::kUnavailable, "DATABASE_UNAVAILABLE",
               "the database cannot be reached");
}

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(const std::string& url,
                                                                             Pace pace) {
  RETURN_IF_ERROR(CheckPostgresUrl(url));
  // The URL overrides what stands before it. A standby would give stale answers.
  const std::pair<const char*, const char*> options[] = {{"fallback_application_name", "curvetd"},
                                                         {"connect_timeout", "5"},
                                                         {"keepalives_idle", "5"},
                                                         {"keepalives_interval", "1"},
                                                         {"tcp_user_timeout", "10000"},
                                                         {"dbname", url.c_str()},
                                                         {"target_session_attrs", "read-write"},
                                                         {nullptr, nullptr}};
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : options) {
    names.push_back(name);
    values.push_back(value);
  }

  auto connection = std::make_unique<PostgresConnection>();
  connection->session_.reset(PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1));
  PGconn* session = connection->session_.get();
  if (!connection->usable() || PQsetnonblocking(session, 1) != 0) {
    return absl::UnavailableError(absl::StrCat(
        "cannot connect to PostgreSQL: ", absl::StripAsciiWhitespace(PQerrorMessage(session))));
  }
  // libpq would print notices on stderr, among the log's JSON.
  PQsetNoticeProcessor(session, [](void*, const char*) {}, nullptr);
  const char* encoding = PQparameterStatus(session, "server_encoding");
  if (encoding == nullptr || std::string_view(encoding) != "UTF8") {
    return absl::FailedPreconditionError(
        "the PostgreSQL database must have the encoding UTF8: createdb -E UTF8 -T template0 NAME");
  }
  connection->pace_ = pace;
  connection->marker_ = Base64Url(RandomBytes(12));
  const std::string setup =
      absl::StrCat(kSessionSetup, pace == Pace::kBulk ? kBulkSetup : "", ";SET curvet.session = '",
                   connection->marker_, "';SELECT pg_backend_pid()");
  ASSIGN_OR_RETURN(const Result backend, connection->Exchange(setup, kReadTimeout));
  connection->pooled_ = PostgresRow(backend.get(), 0).Int(0) != PQbackendPID(session);
  return connection;
}

absl::Status PostgresConnection::CheckOwnsSession() {
  ASSIGN_OR_RETURN(const Result state, Exchange(kReadState, kReadTimeout));
  return PostgresRow(state.get(), 0).String(2) == marker_ ? absl::OkStatus() : SessionIsShared();
}

// PostgreSQL keeps 63 bytes of the name.
absl::Status PostgresConnection::Join(int64_t keyring_version) {
  deployment_tag_.emplace();
  const std::string sql = absl::StrCat(
      "SELECT set_config('application_name', left(current_setting('application_name'), 40) || "
      "' keyring ",
      keyring_version, "', false)");
  return Exchange(sql, kReadTimeout).status();
}

absl::StatusOr<std::vector<std::string>> ListReplicasWithout(Connection& sql,
                                                             int64_t keyring_version) {
  return sql.All(
      "SELECT DISTINCT COALESCE(host(client_addr), 'a local socket') FROM pg_stat_activity "
      "WHERE datname = current_database() AND usename = session_user AND pid <> pg_backend_pid() "
      "AND application_name ~ '^curvetd$| keyring [0-9]+$' "
      "AND application_name NOT LIKE '% keyring ' || $1::text",
      {keyring_version}, [](const Row& row) { return row.String(0); });
}

absl::Status PostgresConnection::Begin(Access access, const LockNames& scope, bool hasty) {
  const bool write = access != Access::kRead;
  hasty_ = hasty;
  reading_ = !write && deployment_tag_;
  refused_ = false;
  hasty_failure_ = absl::OkStatus();
  scoped_ = access == Access::kScopedWrite;
  timeout_ = write ? kWriteTimeout : kReadTimeout;
  if (pace_ == Pace::kBulk) timeout_ = kScriptTimeout;
  const auto add = [&](const char* sql, Params params = {}) {
    return unsent_.emplace_back(std::make_shared<Statement>(sql, params));
  };
  if (std::exchange(read_is_open_, false)) add("COMMIT");
  add(write ? kBeginWrite : kBeginRead);
  add(kSetTimeout, {absl::StrCat(timeout_.count(), "s")});
  if (write) add(scoped_ ? kShareLock : kLock);
  if (scoped_ && !scope.empty()) add(kLockScope, {LockNumbers(scope)});
  const std::shared_ptr<Statement> state = add(kReadState);
  const std::shared_ptr<Statement> tag = deployment_tag_ ? add(kReadTag) : nullptr;
  if (const absl::Status status = Flush(); !status.ok()) return End(status);
  const PostgresRow row(state->result.get(), 0);
  const bool is_shared = row.String(2) != marker_;
  if (is_shared) LogError("lost a session", {{"error", std::string(SessionIsShared().message())}});
  if (row.Flag(1) || is_shared) {
    session_.reset();
    return PostgresUnreachable();
  }
  now_ = row.Time(0);
  if (tag) {
    const PGresult* found = tag->result.get();
    deployment_tag_ = PQntuples(found) == 1 ? PostgresRow(found, 0).String(0) : "";
  }
  return absl::OkStatus();
}

absl::Status PostgresConnection::End(absl::Status status) {
  status.Update(hasty_failure_);
  // COMMIT would roll back, and report success.
  if (status.ok() && aborted()) status = absl::InternalError("a failed statement was ignored");
  read_is_open_ = reading_ && PQtransactionStatus(session_.get()) == PQTRANS_INTRANS;
  // All is sent at once, so that no round trip is made while every other scoped write may be
  // waiting.
  if (status.ok() && !read_is_open_) {
    if (!put_off_.empty())
      unsent_.push_back(std::make_shared<Statement>(kLockCommitOrder, Params()));
    unsent_.insert(unsent_.end(), put_off_.begin(), put_off_.end());
    unsent_.push_back(std::make_shared<Statement>("COMMIT", Params()));
    status = Flush();
  }
  for (Statements* left : {&unsent_, &ahead_, &put_off_}) left->clear();
  if (!read_is_open_ && PQtransactionStatus(session_.get()) != PQTRANS_IDLE)
    Control("ROLLBACK").IgnoreError();
  return status;
}

void PostgresConnection::Settle() {
  if (std::exchange(read_is_open_, false)) Control("COMMIT").IgnoreError();
}

absl::Status PostgresConnection::ExecuteInCommitOrder(const char* sql, Params params) {
  if (!scoped_) return Execute(sql, params);
  put_off_.push_back(std::make_shared<Statement>(sql, params));
  return absl::OkStatus();
}

absl::Status PostgresConnection::Execute(const char* sql, Params params) {
  if (is_reading_ahead_) return absl::CancelledError();
  DropAnswersChangedBy(sql);
  unsent_.push_back(std::make_shared<Statement>(sql, params));
  return hasty_ ? absl::OkStatus() : Flush();
}

void PostgresConnection::ReadAhead(absl::FunctionRef<void()> reads) {
  const bool was = std::exchange(is_reading_ahead_, true);
  reads();
  is_reading_ahead_ = was;
}

absl::Status PostgresConnection::Query(const char* sql, Params params,
                                       absl::FunctionRef<void(const Row&)> on_row) {
  auto statement = std::make_shared<Statement>(sql, params);
  if (!is_reading_ahead_) DropAnswersChangedBy(sql);
  const auto early = std::ranges::find_if(ahead_, [&](const auto& noted) {
    return noted->sql == sql && noted->storage == statement->storage;
  });
  if (is_reading_ahead_) {
    if (TableChangedBy(sql) == "" && early == ahead_.end()) {
      ahead_.push_back(statement);
      unsent_.push_back(statement);
    }
    return absl::CancelledError();
  }

  if (early != ahead_.end()) {
    statement = *early;
  } else {
    unsent_.push_back(statement);
  }
  if (!statement->result) RETURN_IF_ERROR(Flush());
  const PGresult* result = statement->result.get();
  for (int row = 0; row < PQntuples(result); ++row) on_row(PostgresRow(result, row));
  return absl::OkStatus();
}

void PostgresConnection::DropAnswersChangedBy(std::string_view sql) {
  const std::optional<std::string_view> table = TableChangedBy(sql);
  if (table == "") return;
  std::erase_if(ahead_, [&](const auto& noted) {
    return !table || std::string_view(noted->sql).find(*table) != std::string_view::npos;
  });
}

bool PostgresConnection::Send(Statement& s) {
  // BEGIN and its like have no plan to keep.
  if (s.count == 0 && !std::string_view(s.sql).starts_with("SELECT")) {
    return PQsendQueryParams(session_.get(), s.sql, 0, nullptr, nullptr, nullptr, nullptr, 0) != 0;
  }
  const auto [entry, is_new] = statements_.try_emplace(s.sql);
  // Behind a pooler that shares sessions, the name must be no other client's.
  if (is_new) entry->second = absl::StrCat(marker_, ++prepared_);
  const char* name = entry->second.c_str();
  s.prepares = is_new;
  return (!is_new || PQsendPrepare(session_.get(), name, s.sql, s.count, s.types.data()) != 0) &&
         PQsendQueryPrepared(session_.get(), name, s.count, s.values.data(), s.sizes.data(),
                             s.formats.data(), /*resultFormat=*/0) != 0;
}

// One round trip. After a failure, PostgreSQL skips the statements that are left.
absl::Status PostgresConnection::Flush() {
  const Statements batch = std::exchange(unsent_, {});
  if (batch.empty() || !hasty_failure_.ok()) return hasty_failure_;
  PGconn* session = session_.get();
  const bool sent = usable() && PQenterPipelineMode(session) != 0 &&
                    std::ranges::all_of(batch, [&](const auto& each) { return Send(*each); }) &&
                    PQpipelineSync(session) != 0;
  absl::Status status;
  for (const auto& statement : batch) {
    if (statement->prepares) {
      const absl::Status prepared = Await(sent ? 1 : 0, timeout_).status();
      if (!prepared.ok()) statements_.erase(statement->sql);
      status.Update(prepared);
    }
    absl::StatusOr<Result> result = Await(sent && usable() ? 1 : 0, timeout_);
    status.Update(result.status());
    if (!usable()) break;
    if (result.ok()) statement->result = *std::move(result);
  }
  if (!status.ok()) ahead_.clear();
  if (hasty_) hasty_failure_ = status;
  if (!usable()) return status;
  const Result sync(Pump(steady_clock::now() + kReplyMargin) ? PQgetResult(session) : nullptr,
                    PQclear);
  if (PQresultStatus(sync.get()) != PGRES_PIPELINE_SYNC || PQexitPipelineMode(session) == 0) {
    session_.reset();
  }
  return status;
}

absl::Status PostgresConnection::RunScript(const char* sql) {
  ahead_.clear();
  RETURN_IF_ERROR(Flush());
  // Listings rely on the order of bytes, whatever the database's locale.
  const std::string script = absl::StrReplaceAll(sql, {{" TEXT ", R"( TEXT COLLATE "C" )"},
                                                       {" TEXT,", R"( TEXT COLLATE "C",)"},
                                                       {" TEXT;", R"( TEXT COLLATE "C";)"},
                                                       {" TEXT\n", " TEXT COLLATE \"C\"\n"}});
  return Exchange(absl::StrCat(SetTimeout(kScriptTimeout), script, "\n;", SetTimeout(timeout_)),
                  kScriptTimeout)
      .status();
}

absl::StatusOr<bool> PostgresConnection::HasTable(std::string_view name) {
  return Any("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = $1",
             {name});
}

auto PostgresConnection::Exchange(const std::string& sql, std::chrono::seconds timeout)
    -> absl::StatusOr<Result> {
  if (!usable()) return PostgresUnreachable();
  return Await(PQsendQuery(session_.get(), sql.c_str()), timeout);
}

auto PostgresConnection::Await(int sent, std::chrono::seconds timeout) -> absl::StatusOr<Result> {
  const steady_clock::time_point deadline = steady_clock::now() + timeout + kReplyMargin;
  Result last(nullptr, PQclear);
  while (true) {
    if (sent == 0 || !Pump(deadline)) {
      session_.reset();  // PostgreSQL rolls back, and libpq calls a null session bad
      return PostgresUnreachable();
    }
    PGresult* next = PQgetResult(session_.get());
    if (next == nullptr) break;
    last.reset(next);  // an error is always the last
  }
  const ExecStatusType status = PQresultStatus(last.get());
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return last;
  const char* state = PQresultErrorField(last.get(), PG_DIAG_SQLSTATE);
  refused_ |= state != nullptr && std::string_view(state) != kQueryCanceled;
  return StatementError(last.get());
}

// Moves bytes both ways until PQgetResult would not block.
bool PostgresConnection::Pump(steady_clock::time_point deadline) {
  PGconn* session = session_.get();
  while (true) {
    const int unsent = PQflush(session);
    if (unsent < 0) return false;
    if (unsent == 0 && PQisBusy(session) == 0) return true;
    pollfd socket = {PQsocket(session), POLLIN, 0};
    if (unsent > 0) socket.events |= POLLOUT;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now());
    const int ready = poll(&socket, 1, static_cast<int>(std::max(left, 0ms).count()));
    timed_out_ = ready == 0;
    if (timed_out_ || (ready < 0 && errno != EINTR) || PQconsumeInput(session) == 0) return false;
  }
}

}  // namespace curvet::store
