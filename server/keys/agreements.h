#pragma once

#include <cstdint>
#include <string_view>

#include "keys/key_cache.h"
#include "keys/signing_log.h"

namespace curvet {

struct SharedSecret {
  Secret bytes;
  uint32_t key_version = 0;
};

// Key agreement with stored keys. Each use is logged like a signature.
class Agreements {
 public:
  Agreements(store::Store& store, KeyCache& keys, SigningLog& log, const Limits& limits)
      : store_(store), keys_(keys), log_(log), max_key_bytes_(limits.imported_key_bytes) {}

  // `peer_public_key` may be any key file.
  absl::StatusOr<SharedSecret> Derive(const Caller& caller, std::string_view key,
                                      uint32_t key_version, std::string_view peer_public_key);

 private:
  store::Store& store_;
  KeyCache& keys_;
  SigningLog& log_;
  const uint32_t max_key_bytes_;
};

}  // namespace curvet
