#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "access/caller.h"
#include "algorithms/algorithm.h"
#include "base/config.h"
#include "keys/key_cache.h"
#include "keys/signing_log.h"

namespace curvet {

struct KeyUse {
  std::string_view key;
  uint32_t key_version = 0;
  std::optional<SignatureInput> input;  // required
};

struct Signature {
  std::string bytes;
  uint32_t key_version = 0;
};

// Names a stored key in `use`, where version 0 means any that is enabled, or gives a public key.
struct VerifyItem {
  KeyUse use;
  std::string_view signature;
  std::string_view algorithm = {};
  std::string_view public_key = {};
};

struct Verification {
  Verdict verdict = Verdict::kMismatch;
  uint32_t key_version = 0;  // of the stored key that verified it
};

// Signs and verifies. With cached keys it reads no database. Access is checked before a key is
// looked up, so that a caller cannot learn which other keys exist.
class Signatures {
 public:
  Signatures(store::Store& store, SigningLog& log, const Limits& limits)
      : store_(store), log_(log), limits_(limits), keys_(store, limits.cached_keys) {}

  // One result for each item. Fails as a whole if the signatures cannot be logged.
  absl::StatusOr<std::vector<absl::StatusOr<Signature>>> Sign(const Caller& caller,
                                                              std::span<const KeyUse> items);

  // One result for each item.
  std::vector<absl::StatusOr<Verification>> Verify(const Caller& caller,
                                                   std::span<const VerifyItem> items);

 private:
  struct FoundKey {
    std::shared_ptr<const SigningKey> key;
    const SigningKeyVersion* version;
  };

  absl::StatusOr<FoundKey> Find(const Caller& caller, const KeyUse& use);
  absl::StatusOr<Verification> VerifyWithPublicKey(const VerifyItem& item) const;
  Verification TryOtherVersions(const FoundKey& tried, const SignedInput& item);
  absl::Status CheckInput(const SignatureScheme& scheme, std::optional<SignatureInput> input) const;

  store::Store& store_;
  SigningLog& log_;
  const Limits limits_;
  KeyCache keys_;
};

}  // namespace curvet
