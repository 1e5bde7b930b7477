#pragma once

#include <string>
#include <string_view>

#include "keys/keys.h"

namespace curvet {

struct MacOrder {
  KeyRef key;
  std::string_view message;
  size_t hash_size = 0;  // as Sha2SizeNamed gives it; 0 means SHA-256
};

struct Mac {
  std::string bytes;
  uint32_t key_version = 0;
};

// HMAC with stored keys.
class Macs {
 public:
  Macs(Keys& keys, const Limits& limits, const KeySettings& settings)
      : keys_(keys), max_bytes_(limits.message_bytes), max_versions_(settings.verify_versions) {}

  absl::StatusOr<Mac> Compute(const Caller& caller, MacOrder order);
  // The version that made `mac`, or 0 if none did. Version 0 in the order means any.
  absl::StatusOr<uint32_t> Verify(const Caller& caller, MacOrder order, std::string_view mac);

 private:
  absl::StatusOr<FoundKey> Prepare(const Caller& caller, MacOrder& order);

  Keys& keys_;
  const uint32_t max_bytes_;
  const uint32_t max_versions_;
};

}  // namespace curvet
