// The backup file, which is the same for both databases.
// docs/internals/formats.md gives its format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "store/file.h"
#include "store/keyring.h"
#include "store/sql.h"

namespace curvet::store {

// Writes all that `sql` sees, and returns the number of rows.
absl::StatusOr<int64_t> WriteBackup(const File& file, Connection& sql, std::string_view master_key);

class BackupReader {
 public:
  // Gives the master key, from its wrapped form or from "" if the backup has none.
  using FindKey = absl::FunctionRef<absl::StatusOr<Secret>(const std::string& wrapped)>;

  // Reads the header. Fails unless the master key opens it and this program knows its versions.
  static absl::StatusOr<BackupReader> Open(const std::filesystem::path& path, FindKey find_key);
  static absl::StatusOr<BackupReader> Open(const std::filesystem::path& path,
                                           std::string_view master_key) {
    return Open(path, [&](const std::string&) { return Secret(master_key); });
  }

  // Gives an empty database the backup's schema and rows, and returns the number of rows. Damage
  // may show only at the end, so the transaction must not commit if this fails. Call it once.
  absl::StatusOr<int64_t> LoadInto(Connection& sql) const;

  absl::Time create_time() const { return create_time_; }

 private:
  explicit BackupReader(File file) : file_(std::move(file)) {}

  File file_;
  Keyring keyring_;
  int64_t schema_version_ = 0;
  absl::Time create_time_;
};

}  // namespace curvet::store
