#include "store/maintenance/backup.h"

#include <fcntl.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "store/deployment.h"
#include "store/maintenance/schema.h"
#include "store/migrations.h"

namespace curvet::store {
namespace {

constexpr std::string_view kMagic = "curvet backup ";
constexpr std::string_view kBackupFormat = "1\n";
constexpr std::string_view kFormatWithWrappedKey = "2\n";
constexpr size_t kFrameLengthSize = 4;
constexpr size_t kChunkSize = 1 << 18;     // a chunk ends with the row that passes this
constexpr size_t kMaxFrameSize = 1 << 27;  // bounds what a damaged length can allocate

absl::Status Damaged() { return absl::DataLossError("the backup is damaged or cut short"); }

Keyring KeyringOf(uint32_t version, std::string_view key) {
  Keyring keyring;
  keyring.AddVersion(version, key);
  return keyring;
}

absl::StatusOr<Secret> ReadFrame(const File& file) {
  ASSIGN_OR_RETURN(const Secret length, file.Read(kFrameLengthSize));
  size_t size = 0;
  for (const char byte : length) size = size << 8 | static_cast<uint8_t>(byte);
  if (length.size() != kFrameLengthSize || size > kMaxFrameSize) return Damaged();
  ASSIGN_OR_RETURN(Secret frame, file.Read(size));
  if (frame.size() != size) return Damaged();
  return frame;
}

// NULL is an empty field, which no integer is.
Secret EncodeValue(const Value& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) return Encode({*number});
  const auto* bytes = std::get_if<std::string>(&value);
  return Encode({bytes != nullptr ? std::string_view(*bytes) : ""});
}

Values DecodeRow(const Table& table, FieldReader& reader) {
  Values row;
  for (const Column& column : table.columns) {
    const std::string_view field = reader.Bytes();
    if (column.type != Column::kInteger) {
      row.emplace_back(std::string(field));
    } else {
      row.push_back(field.empty() ? Value() : Value(FieldReader(Encode({field})).Int()));
    }
  }
  return row;
}

}  // namespace

absl::StatusOr<int64_t> WriteBackup(const File& file, Connection& sql,
                                    std::string_view master_key) {
  ASSIGN_OR_RETURN(const int64_t schema_version, ReadSchemaVersion(sql));
  ASSIGN_OR_RETURN(const std::vector<Table> tables, TablesOf(schema_version));
  const Secret key = RandomSecret(Keyring::kKeySize);
  const std::string header =
      KeyringOf(0, master_key).Seal(Encode({key, schema_version, sql.now()}), {"backup"});
  ASSIGN_OR_RETURN(const std::string wrapped, ReadWrappedMasterKey(sql));
  Secret start(kMagic);
  start +=
      wrapped.empty() ? Secret(kBackupFormat) : Secret(kFormatWithWrappedKey) + Encode({wrapped});
  RETURN_IF_ERROR(file.Write(start));
  RETURN_IF_ERROR(file.Write(Encode({header})));

  const Keyring keyring = KeyringOf(1, key);
  int64_t chunks = 0;
  Secret rows;
  const auto flush = [&](std::string_view table) {
    const std::string sealed = keyring.Seal(Encode({table}) + rows, {"backup", chunks++});
    rows.clear();
    if (sealed.size() > kMaxFrameSize) return absl::OutOfRangeError("a row is too large");
    return file.Write(Encode({sealed}));
  };
  int64_t count = 0;
  for (const Table& table : tables) {
    RETURN_IF_ERROR(ScanRows(sql, table, [&](const Values& row) {
      ++count;
      for (const Value& value : row) rows += EncodeValue(value);
      return rows.size() < kChunkSize ? absl::OkStatus() : flush(table.name);
    }));
    if (!rows.empty()) RETURN_IF_ERROR(flush(table.name));
  }
  RETURN_IF_ERROR(flush(""));
  return count;
}

absl::StatusOr<BackupReader> BackupReader::Open(const std::filesystem::path& path,
                                                FindKey find_key) {
  ASSIGN_OR_RETURN(File file, File::Open(path, O_RDONLY));
  ASSIGN_OR_RETURN(const Secret line, file.Read(kMagic.size() + kBackupFormat.size()));
  if (!line.starts_with(kMagic)) {
    return absl::InvalidArgumentError(path.string() + " is not a file of `curvetd backup`");
  }
  Secret wrapped;
  if (line.ends_with(kFormatWithWrappedKey)) {
    ASSIGN_OR_RETURN(wrapped, ReadFrame(file));
  } else if (!line.ends_with(kBackupFormat)) {
    return absl::FailedPreconditionError("the backup is damaged, or needs a newer curvetd");
  }
  ASSIGN_OR_RETURN(const Secret sealed, ReadFrame(file));
  ASSIGN_OR_RETURN(const Secret master_key, find_key(std::string(wrapped)));
  const absl::StatusOr<Secret> header = KeyringOf(0, master_key).Unseal(sealed, {"backup"});
  if (!header.ok()) {
    return absl::FailedPreconditionError(
        "the master key is not the one that was in use when the backup was made, or the backup is "
        "damaged");
  }

  BackupReader reader(std::move(file));
  FieldReader fields(*header);
  reader.keyring_ = KeyringOf(1, fields.Bytes());
  reader.schema_version_ = fields.Int();
  reader.create_time_ = absl::FromUnixMillis(fields.Int());
  if (reader.schema_version_ > LatestSchemaVersion()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the backup has schema version ", reader.schema_version_, ", and needs a newer curvetd"));
  }
  return reader;
}

absl::StatusOr<int64_t> BackupReader::LoadInto(Connection& sql) const {
  ASSIGN_OR_RETURN(const std::vector<Table> tables, TablesOf(schema_version_));
  RETURN_IF_ERROR(MigrateTo(sql, schema_version_));
  // The backup has whatever rows a migration inserts.
  for (const Table& table : tables) {
    RETURN_IF_ERROR(sql.RunScript(("DELETE FROM " + table.name).c_str()));
  }
  int64_t count = 0;
  for (int64_t index = 0;; ++index) {
    ASSIGN_OR_RETURN(const Secret sealed, ReadFrame(file_));
    const absl::StatusOr<Secret> chunk = keyring_.Unseal(sealed, {"backup", index});
    if (!chunk.ok()) return Damaged();
    FieldReader reader(*chunk);
    const std::string_view name = reader.Bytes();
    if (name.empty()) return count;
    const auto table = std::ranges::find(tables, name, &Table::name);
    if (table == tables.end()) return Damaged();
    std::vector<Values> rows;
    while (!reader.done()) rows.push_back(DecodeRow(*table, reader));
    RETURN_IF_ERROR(InsertRows(sql, *table, rows));
    count += std::ssize(rows);
  }
}

}  // namespace curvet::store
