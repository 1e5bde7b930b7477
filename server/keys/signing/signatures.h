#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "crypto/algorithms/algorithm.h"
#include "crypto/algorithms/mix_ups.h"
#include "keys/keys.h"
#include "rpc/caller.h"

namespace curvet {

struct KeyUse {
  std::string_view key;
  uint32_t key_version = 0;
  std::optional<SignatureInput> input;  // required
  std::string_view claims{};            // of a JWT, which the log then knows it by
};

// Names a stored key in `use`, or else gives `algorithm` and `public_key`.
struct SignatureClaim {
  KeyUse use;  // version 0 means any that is enabled
  std::string_view signature;
  std::string_view algorithm{};
  std::string_view public_key{};
};

struct Signature {
  std::string bytes;
  uint32_t key_version = 0;
};

struct PossessionProof {
  std::string bytes;
  std::string public_key;
  uint32_t key_version = 0;
};

struct JwtOrder {
  std::string_view key;
  uint32_t key_version = 0;
  std::string_view claims;
  std::string_view key_id;  // empty: the key's name and version
  std::string_view type;    // empty: "JWT"
  std::string_view alg{};   // empty: the key's own
};

struct Verification {
  Verdict verdict = Verdict::kMismatch;
  uint32_t key_version = 0;  // of the stored key that verified it
  std::string detail{};      // a fault of a given public key, or the option that is missing
};

// Signs and verifies. With cached keys it reads no database.
class Signatures {
 public:
  Signatures(Keys& keys, const Limits& limits, const KeySettings& settings)
      : keys_(keys),
        limits_(limits),
        max_key_bytes_(settings.imported_key_bytes),
        max_versions_(settings.verify_versions) {}

  // One result for each item; neighbours with one key share work. Fails as a whole if the
  // signatures cannot be logged.
  absl::StatusOr<std::vector<absl::StatusOr<Signature>>> Sign(const Caller& caller,
                                                              std::span<const KeyUse> items);

  // A BLS proof of possession, which is logged like a signature.
  absl::StatusOr<PossessionProof> ProvePossession(const Caller& caller, std::string_view name,
                                                  uint32_t key_version);

  // The `bytes` of the result are the whole token.
  absl::StatusOr<Signature> SignJwt(const Caller& caller, const JwtOrder& order);

  // One result for each claim; those of one algorithm share work.
  std::vector<absl::StatusOr<Verification>> Verify(const Caller& caller,
                                                   std::span<const SignatureClaim> claims);

  // For a claim that Verify took, and found not valid.
  absl::StatusOr<std::vector<MixUp>> Explain(const Caller& caller, const SignatureClaim& claim);

 private:
  // A key that a claim is about to be tried under.
  struct Attempt {
    size_t claim;
    const SignatureScheme* scheme;
    std::shared_ptr<const Verifier> verifier;
    FoundKey stored;                       // empty for a given public key
    const Algorithm* given_for = nullptr;  // null for a stored key
  };

  absl::StatusOr<FoundKey> Find(const Caller& caller, const KeyUse& use);
  absl::StatusOr<Attempt> FirstAttempt(const Caller& caller, const SignatureClaim& claim,
                                       size_t index);
  absl::Status CheckInput(const Algorithm& algorithm, std::optional<SignatureInput> input) const;

  Keys& keys_;
  const Limits limits_;
  const uint32_t max_key_bytes_;
  const uint32_t max_versions_;
};

}  // namespace curvet
