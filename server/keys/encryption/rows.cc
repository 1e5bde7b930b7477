#include "keys/encryption/rows.h"

namespace curvet::rows {

absl::StatusOr<int64_t> ReserveEncryptions(Transaction& tx, const Key& key, int64_t version,
                                           int64_t wanted, int64_t limit) {
  ASSIGN_OR_RETURN(
      const std::optional<int64_t> stored,
      tx.sql.One("SELECT encryptions FROM key_usage WHERE key_id = $1 AND version = $2",
                 {Blob{key.id}, version}, [](const Row& row) { return row.Int(0); }));
  const int64_t used = std::max<int64_t>(stored.value_or(0), 0);
  const int64_t granted = std::min(wanted, limit - used);
  if (granted <= 0) return 0;
  RETURN_IF_ERROR(
      tx.Execute(Scope::KeyUsage(key.id),
                 "INSERT INTO key_usage (key_id, version, encryptions) VALUES ($1, $2, $3) "
                 "ON CONFLICT (key_id, version) DO UPDATE SET encryptions = $3",
                 {Blob{key.id}, version, used + granted}));
  return granted;
}

}  // namespace curvet::rows
