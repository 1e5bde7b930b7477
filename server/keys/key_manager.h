#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "access/caller.h"
#include "algorithms/algorithm.h"
#include "base/config.h"
#include "store/store.h"

namespace curvet {

// The public facts of a key, at one of its versions.
struct KeyInfo {
  std::string name;
  std::string algorithm;
  uint32_t version = 0;
  std::string public_key;
  absl::Time create_time;
  bool enabled = true;
};

// The life cycle of keys. Each method checks the caller's access before it looks anything up, so a
// caller cannot learn which other keys exist. A `request_id` may be empty.
class KeyManager {
 public:
  KeyManager(store::Store& store, const Limits& limits) : store_(store), limits_(limits) {}

  absl::StatusOr<KeyInfo> Create(const Caller& caller, std::string_view name,
                                 std::string_view algorithm, std::string_view request_id);
  absl::StatusOr<KeyInfo> Import(const Caller& caller, std::string_view name,
                                 std::string_view algorithm, std::string_view private_key,
                                 std::string_view request_id);
  absl::StatusOr<KeyInfo> Rotate(const Caller& caller, std::string_view name,
                                 std::string_view request_id);
  absl::StatusOr<KeyInfo> SetEnabled(const Caller& caller, std::string_view name, bool enabled);

  // `version` 0 is the current one.
  absl::StatusOr<KeyInfo> Get(const Caller& caller, std::string_view name, uint32_t version);
  // Up to `count` of the caller's keys whose names come after `after`, in bytewise order.
  absl::StatusOr<std::vector<KeyInfo>> List(const Caller& caller, std::string_view after,
                                            uint32_t count);

 private:
  enum class Origin { kGenerated, kImported };

  absl::Status CheckName(const Caller& caller, std::string_view name) const;
  absl::StatusOr<KeyInfo> Insert(const Caller& caller, std::string_view name,
                                 const Algorithm& algorithm, const KeyPair& pair, Origin origin,
                                 std::string_view request_id);
  // Runs `change`, which returns the version that it added, once for each `request_id`.
  absl::StatusOr<KeyInfo> AddVersionOnce(
      const Caller& caller, std::string_view name, std::string_view request_id,
      std::string_view content,
      absl::FunctionRef<absl::StatusOr<int64_t>(store::Transaction&)> change);

  store::Store& store_;
  const Limits limits_;
};

}  // namespace curvet
