// The little that the store needs from a database.
//
// Statements are written once, in what SQLite and PostgreSQL share: parameters $1, $2 and so on,
// the types BIGINT, TEXT and BYTEA, ON CONFLICT, and RETURNING. A flag is 0 or 1. A time is
// milliseconds since 1970, and NULL for never.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"

namespace curvet::store {

inline constexpr absl::Time kNever = absl::InfiniteFuture();

struct Blob {
  std::string_view bytes;
};

// A string is TEXT; wrap it in Blob for BYTEA.
using Param = std::variant<int64_t, std::string_view, Blob, absl::Time>;
using Params = absl::Span<const Param>;

// The names of a Scope.
using LockNames = std::vector<std::string>;

// Valid only during the callback that receives it. Columns count from 0.
class Row {
 public:
  virtual bool IsNull(int column) const = 0;
  virtual int64_t Int(int column) const = 0;
  virtual std::string String(int column) const = 0;  // TEXT or BYTEA

  bool Flag(int column) const { return Int(column) != 0; }
  absl::Time Time(int column) const {
    return IsNull(column) ? kNever : absl::FromUnixMillis(Int(column));
  }

 protected:
  ~Row() = default;
};

// `sql` is always a string literal: a connection keeps each prepared statement under its address.
class Connection {
 public:
  virtual ~Connection() = default;

  // `on_row` may not run the same statement again.
  virtual absl::Status Query(const char* sql, Params params,
                             absl::FunctionRef<void(const Row&)> on_row) = 0;
  // Runs several statements that take no parameters.
  virtual absl::Status RunScript(const char* sql) = 0;
  virtual absl::StatusOr<bool> HasTable(std::string_view name) = 0;
  // The database's clock when the transaction began.
  virtual absl::Time now() const = 0;
  // A number that grows when this connection changes a row, if no other process writes.
  virtual int64_t rows_changed() const { return 0; }
  // True, once, if all earlier commits are safe in the database's file, without its log.
  virtual bool TakeCheckpointed() { return false; }
  // After Database::Join, the tag of the deployment's row when the transaction began.
  virtual std::optional<std::string_view> deployment_tag() const { return std::nullopt; }
  // For a statement that must see all earlier commits, whatever their scopes. It may be put off
  // until the commit, and then fails that: call it last, and with nothing that a caller chose.
  virtual absl::Status ExecuteInCommitOrder(const char* sql, Params params) {
    return Execute(sql, params);
  }

  // In a scoped write it may be sent with a later statement, and fail that.
  virtual absl::Status Execute(const char* sql, Params params) {
    return Query(sql, params, [](const Row&) {});
  }
  absl::Status Execute(const char* sql) { return Execute(sql, {}); }

  // A hint, so that several queries share a round trip. `reads` calls the functions that will make
  // them, and ignores what they return: each fails at its first statement, which is noted and not
  // run. A change to a query's table drops its early answer, but a deletion that cascades does not.
  virtual void ReadAhead(absl::FunctionRef<void()> /*reads*/) {}
  // How many rows are worth a statement of their own: a power of 4.
  virtual size_t rows_per_statement() const { return 16; }

  // Whether the statement gave a row. With RETURNING, that tells whether it changed one.
  absl::StatusOr<bool> Any(const char* sql, Params params = {}) {
    bool any = false;
    absl::Status status = Query(sql, params, [&](const Row&) { any = true; });
    if (!status.ok()) return status;
    return any;
  }

  template <typename Parse>
  auto All(const char* sql, Params params, Parse parse)
      -> absl::StatusOr<std::vector<decltype(parse(std::declval<const Row&>()))>> {
    std::vector<decltype(parse(std::declval<const Row&>()))> values;
    absl::Status status = Query(sql, params, [&](const Row& row) { values.push_back(parse(row)); });
    if (!status.ok()) return status;
    return values;
  }

  template <typename Parse>
  auto One(const char* sql, Params params, Parse parse)
      -> absl::StatusOr<std::optional<decltype(parse(std::declval<const Row&>()))>> {
    std::optional<decltype(parse(std::declval<const Row&>()))> value;
    absl::Status status = Query(sql, params, [&](const Row& row) { value = parse(row); });
    if (!status.ok()) return status;
    return value;
  }
};

// Any thread may call any method, but `work` may call none. `work` may run on another thread,
// and more than once if a database asks for a retry.
class Database {
 public:
  using Work = absl::FunctionRef<absl::Status(Connection&)>;

  virtual ~Database() = default;

  // `work` sees one snapshot, which holds every write that has returned.
  virtual absl::Status Read(Work work) = 0;
  // Writes are serializable. If this returns OK the changes are durable; if `work` fails, none are
  // made.
  virtual absl::Status Write(Work work) = 0;
  // The same, but it may run beside scoped writes with other names. Never beside a plain Write.
  virtual absl::Status WriteWithin(const LockNames& /*scope*/, Work work) { return Write(work); }

  // Makes this a replica of a deployment that other processes may change, and shows them the newest
  // version of the keyring that it has. Call it before other threads use the database.
  virtual void Join(int64_t /*keyring_version*/) {}
  // Empties a log that is in our care into the database, so that it holds no deleted row and the
  // database's file alone is whole. False if a long read is in the way.
  virtual absl::StatusOr<bool> Checkpoint() { return true; }
};

}  // namespace curvet::store
