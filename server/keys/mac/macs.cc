#include "keys/mac/macs.h"

#include "crypto/algorithms/sha2.h"

namespace curvet {

absl::StatusOr<FoundKey> Macs::Prepare(const Caller& caller, MacOrder& order) {
  if (order.hash_size == 0) order.hash_size = CURVET_SHA256_SIZE;
  if (!IsSha2Size(order.hash_size)) return InvalidField("hash", "must be sha256, sha384 or sha512");
  RETURN_IF_ERROR(CheckLimit("message", order.message.size(), "message_bytes", max_bytes_));
  return keys_.UseForMac(caller, order.key);
}

absl::StatusOr<Mac> Macs::Compute(const Caller& caller, MacOrder order) {
  ASSIGN_OR_RETURN(const FoundKey key, Prepare(caller, order));
  RETURN_IF_ERROR(key.CheckActive());
  ASSIGN_OR_RETURN(std::string mac, key.version->Mac(order.hash_size, order.message));
  RETURN_IF_ERROR(keys_.Log(caller, {key, mac}, "mac_sha256"));
  return Mac{std::move(mac), key.version->number()};
}

absl::StatusOr<uint32_t> Macs::Verify(const Caller& caller, MacOrder order, std::string_view mac) {
  ASSIGN_OR_RETURN(FoundKey key, Prepare(caller, order));
  if (mac.size() != order.hash_size) return 0;
  for (uint32_t tried = 0; key.version != nullptr; tried++) {
    RETURN_IF_ERROR(BeforeTryingVersion(tried, max_versions_));
    ASSIGN_OR_RETURN(const std::string right, key.version->Mac(order.hash_size, order.message));
    if (curvet_equal(right.data(), In(mac), mac.size())) return key.version->number();
    key.version = order.key.version == 0 ? key.NextVersion() : nullptr;
  }
  return 0;
}

}  // namespace curvet
