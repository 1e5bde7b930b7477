#include "store/postgres_connection.h"

#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/byte_strings.h"
#include "base/errors.h"
#include "base/hex_or_base64.h"
#include "store/postgres_url.h"

namespace curvet::store {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kText = 25;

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
constexpr char kBeginWrite[] = "BEGIN ISOLATION LEVEL READ COMMITTED;";
constexpr char kLock[] = "SELECT pg_advisory_xact_lock(109356082685300);";
constexpr char kShareLock[] = "SELECT pg_advisory_xact_lock_shared(109356082685300);";
// Taken last, and held for the commit alone.
constexpr char kLockCommitOrder[] = "SELECT pg_advisory_xact_lock(109356082685301)";
constexpr char kBeginRead[] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;";
constexpr char kReadState[] =
    "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint, "
    "(pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean)::int";
constexpr char kReadTag[] = ", (SELECT tag FROM deployment)";

std::string SetTimeout(std::chrono::seconds timeout) {
  return absl::StrCat("SET LOCAL statement_timeout = '", timeout.count(), "s';");
}

// Every version must give a name the same lock; two names that share one only wait for each other.
// The locks are taken in order, and so cannot deadlock. Their first number is "curv" in ASCII.
std::string LockScope(const LockNames& scope) {
  std::set<uint32_t> numbers;
  for (const std::string& name : scope) {
    uint32_t number = 0;
    for (const uint8_t byte : Blake2b(name).substr(0, 4)) number = number << 8 | byte;
    numbers.insert(number >> 1);
  }
  std::string sql = kShareLock;
  for (const uint32_t number : numbers) {
    absl::StrAppend(&sql, "SELECT pg_advisory_xact_lock(1668641398, ", number, ");");
  }
  return sql;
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

}  // namespace

// Parameters as the arrays that libpq takes, all in binary.
struct PostgresConnection::Arguments {
  explicit Arguments(std::span<const Param> params)
      : count(static_cast<int>(params.size())), formats(params.size(), 1) {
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

  int count;
  std::vector<int> formats;
  std::vector<Oid> types;
  std::vector<int> sizes;
  std::vector<const char*> values;
  std::vector<std::string> storage;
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
  const std::string setup = absl::StrCat(kSessionSetup, pace == Pace::kBulk ? kBulkSetup : "");
  RETURN_IF_ERROR(connection->Exchange(setup, kReadTimeout).status());
  return connection;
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

absl::Status PostgresConnection::Begin(Access access, const LockNames& scope) {
  const bool write = access != Access::kRead;
  scoped_ = access == Access::kScopedWrite;
  const std::string locks = scoped_ ? LockScope(scope) : write ? kLock : "";
  timeout_ = write ? kWriteTimeout : kReadTimeout;
  if (pace_ == Pace::kBulk) timeout_ = kScriptTimeout;
  const absl::StatusOr<Result> state =
      Exchange(absl::StrCat(write ? kBeginWrite : kBeginRead, SetTimeout(timeout_), locks,
                            kReadState, deployment_tag_ ? kReadTag : ""),
               timeout_);
  if (!state.ok()) return End(state.status());
  const PostgresRow row(state->get(), 0);
  if (row.Flag(1)) {
    session_.reset();
    return PostgresUnreachable();
  }
  now_ = row.Time(0);
  if (deployment_tag_) deployment_tag_ = row.String(2);
  return absl::OkStatus();
}

absl::Status PostgresConnection::End(absl::Status status) {
  // COMMIT would roll back, and report success.
  if (status.ok() && aborted()) status = absl::InternalError("a failed statement was ignored");
  if (status.ok()) status = put_off_.empty() ? Control("COMMIT") : CommitWithPutOff();
  put_off_.clear();
  if (PQtransactionStatus(session_.get()) != PQTRANS_IDLE) Control("ROLLBACK").IgnoreError();
  return status;
}

absl::Status PostgresConnection::ExecuteInCommitOrder(const char* sql, Params params) {
  if (!scoped_) return Execute(sql, params);
  put_off_.emplace_back(sql, std::make_shared<Arguments>(std::span(params.begin(), params.size())));
  return absl::OkStatus();
}

// All is sent at once, so that no round trip is made while every other scoped write may be waiting.
absl::Status PostgresConnection::CommitWithPutOff() {
  for (const auto& [sql, arguments] : put_off_) RETURN_IF_ERROR(Prepare(sql, *arguments));
  PGconn* session = session_.get();
  const auto send = [&](const char* sql) {
    return PQsendQueryParams(session, sql, 0, nullptr, nullptr, nullptr, nullptr, 0) != 0;
  };
  bool sent = PQenterPipelineMode(session) != 0 && send(kLockCommitOrder);
  for (const auto& [sql, arguments] : put_off_) sent = sent && SendPrepared(sql, *arguments) != 0;
  sent = sent && send("COMMIT") && PQpipelineSync(session) != 0;

  // After a failure, PostgreSQL skips the statements that are left.
  absl::Status status;
  for (size_t i = 0; i < put_off_.size() + 2; i++) {
    status.Update(Await(sent ? 1 : 0, timeout_).status());
    if (!usable()) return status;
  }
  const Result sync(Pump(steady_clock::now() + kReplyMargin) ? PQgetResult(session) : nullptr,
                    PQclear);
  if (PQresultStatus(sync.get()) != PGRES_PIPELINE_SYNC || PQexitPipelineMode(session) == 0) {
    session_.reset();
  }
  return status;
}

absl::Status PostgresConnection::Prepare(const char* sql, const Arguments& arguments) {
  if (!usable()) return PostgresUnreachable();
  if (statements_.contains(sql)) return absl::OkStatus();
  std::string name = absl::StrCat("s", statements_.size());
  const int sent =
      PQsendPrepare(session_.get(), name.c_str(), sql, arguments.count, arguments.types.data());
  absl::Status status = Await(sent, timeout_).status();
  if (status.ok()) statements_.emplace(sql, std::move(name));
  return status;
}

int PostgresConnection::SendPrepared(const char* sql, const Arguments& arguments) {
  return PQsendQueryPrepared(session_.get(), statements_[sql].c_str(), arguments.count,
                             arguments.values.data(), arguments.sizes.data(),
                             arguments.formats.data(), /*resultFormat=*/0);
}

absl::Status PostgresConnection::Query(const char* sql, Params params,
                                       absl::FunctionRef<void(const Row&)> on_row) {
  const Arguments arguments({params.begin(), params.size()});
  RETURN_IF_ERROR(Prepare(sql, arguments));
  ASSIGN_OR_RETURN(const Result result, Await(SendPrepared(sql, arguments), timeout_));
  for (int row = 0; row < PQntuples(result.get()); ++row) on_row(PostgresRow(result.get(), row));
  return absl::OkStatus();
}

absl::Status PostgresConnection::ExecuteOnce(const std::string& sql,
                                             std::span<const Param> params) {
  if (!usable()) return PostgresUnreachable();
  const Arguments arguments(params);
  const int sent = PQsendQueryParams(session_.get(), sql.c_str(), arguments.count,
                                     arguments.types.data(), arguments.values.data(),
                                     arguments.sizes.data(), arguments.formats.data(), 0);
  return Await(sent, timeout_).status();
}

absl::Status PostgresConnection::RunScript(const char* sql) {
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
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) return StatementError(last.get());
  return last;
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
