#include "keys/agreements.h"

#include "algorithms/key_files.h"
#include "base/errors.h"

namespace curvet {

absl::StatusOr<SharedSecret> Agreements::Derive(const Caller& caller, std::string_view key,
                                                uint32_t key_version,
                                                std::string_view peer_public_key) {
  constexpr std::string_view kField = "peer_public_key";
  ASSIGN_OR_RETURN(const FoundKey found, keys_.Find(caller, key, key_version));
  if (peer_public_key.empty()) return InvalidField(kField, "is required");
  RETURN_IF_ERROR(CheckLimit(kField, peer_public_key.size(), "imported_key_bytes", max_key_bytes_));
  const Algorithm& algorithm = *found.key->algorithm;
  if (algorithm.agreement_scheme() == nullptr) return WrongPurpose(algorithm, "key agreement");
  ASSIGN_OR_RETURN(const std::string peer, ReadPublicKey(algorithm, peer_public_key, kField));
  ASSIGN_OR_RETURN(Secret shared,
                   algorithm.agreement_scheme()->Agree(found.version->private_key(), peer));

  // The hash of the secret may well be the caller's key, so the log has that of the peer's.
  ASSIGN_OR_RETURN(const absl::Time now, store_.CachedNow());
  std::string line;
  SigningLog::Format(line, {now, caller.id(), key, found.version->number(), peer},
                     "peer_public_key_sha256");
  RETURN_IF_ERROR(log_.Append(line));
  return SharedSecret{std::move(shared), found.version->number()};
}

}  // namespace curvet
