#include "store/sqlite.h"

#include <sqlite3.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/errors.h"
#include "store/file.h"
#include "store/write_queue.h"

namespace curvet::store {
namespace {

constexpr int kBusyTimeoutMs = 5000;
constexpr int kCheckpointTimeoutMs = 20;  // for readers to leave, while every write waits
constexpr int kCheckpointPages = 2000;    // They fit within journal_size_limit.
constexpr size_t kMaxIdleReaders = 16;

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool IsNull(int column) const override {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
  }
  int64_t Int(int column) const override { return sqlite3_column_int64(statement_, column); }
  std::string String(int column) const override {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
  }

 private:
  sqlite3_stmt* statement_;
};

struct Binder {
  // SQLite binds a null pointer as NULL, whatever the length.
  static const char* Data(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

  int operator()(int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, Data(text), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, Data(blob.bytes), blob.bytes.size(),
                               SQLITE_STATIC);
  }
  int operator()(absl::Time time) const {
    return time == kNever ? sqlite3_bind_null(statement, index) : (*this)(absl::ToUnixMillis(time));
  }

  sqlite3_stmt* statement;
  int index;
};

class SqliteConnection final : public Connection {
 public:
  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(const std::filesystem::path& path,
                                                                int flags) {
    auto connection = std::make_unique<SqliteConnection>();
    if (sqlite3_open_v2(path.c_str(), &connection->db_, flags | SQLITE_OPEN_NOMUTEX, nullptr) !=
        SQLITE_OK) {
      return connection->LastError();
    }
    sqlite3_busy_timeout(connection->db_, kBusyTimeoutMs);
    return connection;
  }

  ~SqliteConnection() override {
    for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
    sqlite3_close(db_);
  }

  absl::Status Query(const char* sql, Params params,
                     absl::FunctionRef<void(const Row&)> on_row) override {
    sqlite3_stmt* statement = Prepare(sql);
    if (statement == nullptr) return LastError();
    absl::Cleanup reset = [statement] {
      sqlite3_reset(statement);
      sqlite3_clear_bindings(statement);
    };
    int index = 0;
    for (const Param& param : params) {
      if (std::visit(Binder{statement, ++index}, param) != SQLITE_OK) return LastError();
    }
    int result = SQLITE_OK;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW) on_row(SqliteRow(statement));
    return result == SQLITE_DONE ? absl::OkStatus() : LastError();
  }

  absl::Status RunScript(const char* sql) override {
    if (sqlite3_exec(db_, sql, nullptr, nullptr, nullptr) != SQLITE_OK) return LastError();
    return absl::OkStatus();
  }

  absl::StatusOr<bool> HasTable(std::string_view name) override {
    return Any("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = $1", {name});
  }

  absl::Time now() const override { return now_; }
  bool TakeCheckpointed() override { return std::exchange(checkpointed_, false); }
  int64_t rows_changed() const override { return sqlite3_total_changes64(db_); }

  absl::Status Transact(const char* begin, absl::FunctionRef<absl::Status()> work) {
    RETURN_IF_ERROR(Execute(begin));
    now_ = absl::FromUnixMillis(absl::ToUnixMillis(absl::Now()));
    absl::Status status = work();
    if (status.ok()) status = Execute("COMMIT");
    if (in_transaction()) Execute("ROLLBACK").IgnoreError();
    return status;
  }

  // Some errors, such as a full disk, roll the whole transaction back.
  bool in_transaction() const { return sqlite3_get_autocommit(db_) == 0; }

  absl::StatusOr<bool> Checkpoint() {
    sqlite3_busy_timeout(db_, kCheckpointTimeoutMs);
    const int result =
        sqlite3_wal_checkpoint_v2(db_, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
    absl::Status status =
        result == SQLITE_OK || result == SQLITE_BUSY ? absl::OkStatus() : LastError();
    sqlite3_busy_timeout(db_, kBusyTimeoutMs);
    if (!status.ok()) return status;
    checkpointed_ |= result == SQLITE_OK;
    return result == SQLITE_OK;
  }

  // Checkpoints as SQLite would by itself, but learns when one is complete.
  void BecomeWriter(bool has_log) {
    checkpointed_ = !has_log;
    const auto after_commit = [](void* self, sqlite3* db, const char* name, int pages) {
      int copied = 0;
      if (pages >= kCheckpointPages &&
          sqlite3_wal_checkpoint_v2(db, name, SQLITE_CHECKPOINT_PASSIVE, &pages, &copied) ==
              SQLITE_OK &&
          copied == pages) {
        static_cast<SqliteConnection*>(self)->checkpointed_ = true;
      }
      return SQLITE_OK;
    };
    sqlite3_wal_hook(db_, after_commit, this);
  }

  void CheckpointOnClose(bool enabled) {
    sqlite3_db_config(db_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, enabled ? 0 : 1, nullptr);
  }

 private:
  sqlite3_stmt* Prepare(const char* sql) {
    sqlite3_stmt*& statement = statements_[sql];
    if (statement == nullptr) {
      // SQLite would number $1 and $2 in their order of appearance.
      std::string text = sql;
      std::ranges::replace(text, '$', '?');
      sqlite3_prepare_v3(db_, text.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr);
    }
    return statement;
  }

  absl::Status LastError() const {
    return Error(absl::StatusCode::kUnavailable, "DATABASE_UNAVAILABLE",
                 absl::StrCat("the database failed: ", sqlite3_errmsg(db_)));
  }

  sqlite3* db_ = nullptr;
  std::unordered_map<const char*, sqlite3_stmt*> statements_;
  absl::Time now_;
  bool checkpointed_ = false;
};

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(std::filesystem::path path, std::unique_ptr<SqliteConnection> writer)
      : path_(std::move(path)), writer_(std::move(writer)) {}

  absl::Status Read(Work work) override {
    ASSIGN_OR_RETURN(std::unique_ptr<SqliteConnection> reader, TakeReader());
    absl::Status status = reader->Transact("BEGIN", [&] { return work(*reader); });
    std::lock_guard lock(readers_mutex_);
    if (idle_readers_.size() < kMaxIdleReaders) idle_readers_.push_back(std::move(reader));
    return status;
  }

  absl::Status Write(Work work) override {
    return writes_.Write(work, [&](const WriteQueue::Group& group) { return Commit(group); });
  }

  absl::StatusOr<bool> Checkpoint() override {
    std::lock_guard lock(writer_mutex_);
    return writer_->Checkpoint();
  }

 private:
  absl::StatusOr<std::unique_ptr<SqliteConnection>> TakeReader() {
    std::lock_guard lock(readers_mutex_);
    if (idle_readers_.empty()) return SqliteConnection::Open(path_, SQLITE_OPEN_READONLY);
    std::unique_ptr<SqliteConnection> reader = std::move(idle_readers_.back());
    idle_readers_.pop_back();
    return reader;
  }

  absl::Status Commit(const WriteQueue::Group& group) {
    std::lock_guard lock(writer_mutex_);
    writer_->CheckpointOnClose(true);
    return writer_->Transact("BEGIN IMMEDIATE", [&]() -> absl::Status {
      for (WriteQueue::Member* write : group) {
        RETURN_IF_ERROR(writer_->Execute("SAVEPOINT member"));
        write->status = write->work(*writer_);
        if (!write->status.ok()) {
          if (!writer_->in_transaction()) return write->status;
          RETURN_IF_ERROR(writer_->Execute("ROLLBACK TO member"));
        }
        RETURN_IF_ERROR(writer_->Execute("RELEASE member"));
      }
      return absl::OkStatus();
    });
  }

  const std::filesystem::path path_;

  // Declared before the readers so that it closes last: it alone may checkpoint.
  const std::unique_ptr<SqliteConnection> writer_;
  std::mutex writer_mutex_;
  WriteQueue writes_;

  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<SqliteConnection>> idle_readers_;
};

// Has one connection, which cannot write.
class ReadOnlySqlite final : public Database {
 public:
  explicit ReadOnlySqlite(std::unique_ptr<SqliteConnection> reader) : reader_(std::move(reader)) {}

  absl::Status Read(Work work) override {
    std::lock_guard lock(mutex_);
    return reader_->Transact("BEGIN", [&] { return work(*reader_); });
  }
  absl::Status Write(Work work) override { return Read(work); }

 private:
  std::mutex mutex_;
  const std::unique_ptr<SqliteConnection> reader_;
};

absl::StatusOr<std::unique_ptr<SqliteConnection>> OpenToRead(const std::filesystem::path& path,
                                                             const char* options) {
  const std::string escaped =
      absl::StrReplaceAll(path.string(), {{"%", "%25"}, {"?", "%3f"}, {"#", "%23"}, {"/", "%2f"}});
  return SqliteConnection::Open(absl::StrCat("file:", escaped, "?", options),
                                SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
}

// By default each allocation takes one global lock, to be counted, and each temporary table starts
// with 20 pages. This does nothing if the process has used SQLite already.
bool Configure() {
  return sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) == SQLITE_OK &&
         sqlite3_config(SQLITE_CONFIG_PAGECACHE, nullptr, 0, 0) == SQLITE_OK;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::filesystem::path& path) {
  [[maybe_unused]] static const bool configured = Configure();
  std::error_code error;
  const bool has_log = std::filesystem::exists(path.string() + "-wal", error);
  ASSIGN_OR_RETURN(std::unique_ptr<SqliteConnection> writer,
                   SqliteConnection::Open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE));
  // The log of a crashed server stays as it is if this one refuses to start.
  writer->CheckpointOnClose(!has_log);
  writer->BecomeWriter(has_log);
  RETURN_IF_ERROR(writer->RunScript(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
      "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;"
      "PRAGMA journal_size_limit = 8388608"));
  return std::make_unique<SqliteDatabase>(path, std::move(writer));
}

absl::StatusOr<std::unique_ptr<Database>> OpenSqliteReadOnly(const std::filesystem::path& path,
                                                             bool is_in_use) {
  // SQLite can make neither a log nor its index here. With no locks, it keeps the index in memory.
  const bool has_log = SizeOfFile(path.string() + "-wal") > 0;
  const char* options = has_log ? "vfs=unix-none" : "immutable=1";
  ASSIGN_OR_RETURN(auto reader, OpenToRead(path, is_in_use ? "readonly_shm=1" : options));
  if (!is_in_use) RETURN_IF_ERROR(reader->RunScript("PRAGMA locking_mode = EXCLUSIVE"));
  reader->CheckpointOnClose(false);
  RETURN_IF_ERROR(reader->RunScript("PRAGMA temp_store = MEMORY"));
  return std::make_unique<ReadOnlySqlite>(std::move(reader));
}

absl::StatusOr<std::unique_ptr<Connection>> OpenSqliteWithoutLog(
    const std::filesystem::path& path) {
  return OpenToRead(path, "immutable=1");
}

}  // namespace curvet::store
