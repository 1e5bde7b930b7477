#pragma once

#include "keys/rows.h"

namespace curvet::rows {

// Reserves up to `wanted` more encryptions of the `limit` that a version has, and says how many.
// The write needs Scope::KeyUsage.
absl::StatusOr<int64_t> ReserveEncryptions(Transaction& tx, const Key& key, int64_t version,
                                           int64_t wanted, int64_t limit);

}  // namespace curvet::rows
