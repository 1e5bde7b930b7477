#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "access/held.h"
#include "base/limits.h"
#include "crypto/algorithms/algorithm.h"
#include "crypto/algorithms/key_files.h"
#include "keys/rows.h"
#include "keys/settings.h"
#include "rpc/caller.h"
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
  uint32_t current_version = 0;
  uint32_t published_version = 0;  // 0 for none
  absl::Duration rotation_period;  // zero for none
  absl::Time next_rotation_time;
  absl::Time destroy_time;
  bool exportable = false;
  bool held = false;
  bool serves_jwks = false;
  bool deletion_allowed = false;
  std::string certificate_chain{};
};

struct KeyFile {
  std::string bytes;
  uint32_t version = 0;
};

struct VersionInfo {
  uint32_t version = 0;
  std::string public_key;
  absl::Time create_time;
  bool enabled = true;
  bool imported = false;
  std::string certificate_chain{};
};

// As in ImportKeyVersionsRequest.
struct ForeignVersion {
  uint32_t version = 0;
  std::string_view private_key, mac_key, certificate_chain;
};

// What is absent stays as it is.
struct KeyChanges {
  std::optional<bool> serves_jwks{};
  std::optional<bool> deletion_allowed{};
  // Disables the versions below this one, and enables again the others that it has disabled. That
  // needs the action keys.disable or keys.enable.
  std::optional<uint32_t> oldest_version{};
};

struct KeySecrets {
  const Algorithm* algorithm = nullptr;
  std::vector<rows::KeyVersion> versions;
};

enum class Rotation { kActivate, kPublishOnly };

// The life cycle of keys. Each method checks the caller's access before it looks anything up, so a
// caller cannot learn which other keys exist. A `request_id` may be empty.
class KeyManager {
 public:
  KeyManager(store::Store& store, const Limits& limits, const KeySettings& settings)
      : store_(store), limits_(limits), settings_(settings) {}

  absl::StatusOr<KeyInfo> Create(const Caller& caller, std::string_view name,
                                 std::string_view algorithm, std::string_view request_id,
                                 bool exportable = false, bool with_mac_keys = false);
  absl::StatusOr<KeyInfo> Import(const Caller& caller, std::string_view name,
                                 std::string_view algorithm, std::string_view private_key,
                                 std::string_view request_id, std::string_view passphrase = "",
                                 bool exportable = false);
  absl::StatusOr<KeyInfo> ImportVersions(const Caller& caller, std::string_view name,
                                         std::string_view algorithm,
                                         std::span<const ForeignVersion> versions,
                                         std::string_view request_id, bool exportable);
  absl::StatusOr<KeyInfo> Rotate(const Caller& caller, std::string_view name,
                                 std::string_view request_id,
                                 Rotation rotation = Rotation::kActivate);
  // Rotates in the server's own name, unless `spent` is no longer the current version.
  absl::Status RotatePast(const rows::Key& key, uint32_t spent);
  // A `period` of zero ends the schedule.
  absl::Status CheckPeriod(absl::Duration period) const;
  absl::StatusOr<KeyInfo> Schedule(const Caller& caller, std::string_view name,
                                   absl::Duration period);
  absl::StatusOr<KeyInfo> SetDeleted(const Caller& caller, std::string_view name, bool deleted);
  absl::StatusOr<VersionInfo> SetVersionEnabled(const Caller& caller, std::string_view name,
                                                uint32_t version, bool enabled);
  absl::StatusOr<KeyInfo> SetEnabled(const Caller& caller, std::string_view name, bool enabled);
  absl::StatusOr<KeyInfo> Configure(const Caller& caller, std::string_view name,
                                    const KeyChanges& changes);
  // Without a `file`, it removes the chain.
  absl::StatusOr<KeyInfo> SetCertificateChain(const Caller& caller, std::string_view name,
                                              uint32_t version,
                                              std::optional<std::string_view> file);

  // `version` 0 is the current one.
  absl::StatusOr<KeyInfo> Get(const Caller& caller, std::string_view name, uint32_t version);
  absl::StatusOr<KeyFile> ExportPublic(const Caller& caller, std::string_view name,
                                       uint32_t version, PublicKeyFormat format,
                                       std::optional<std::string_view> merkle_root = {});
  absl::StatusOr<KeyFile> ExportPrivate(const Caller& caller, std::string_view name,
                                        uint32_t version, std::string_view passphrase);
  // The secrets of that version of an exportable key, or of each one that is enabled and active.
  // The export is on record when it returns. `allows` may refuse the key before that.
  absl::StatusOr<KeySecrets> ExportSecrets(
      const Caller& caller, std::string_view name, std::optional<uint32_t> version,
      absl::FunctionRef<absl::Status(const rows::Key&, const Algorithm&)> allows);
  // Up to `count` of the caller's keys whose names come after `after`, in bytewise order.
  absl::StatusOr<std::vector<KeyInfo>> List(const Caller& caller, std::string_view after,
                                            uint32_t count);
  // Up to `count` versions, from the one after `after`.
  absl::StatusOr<std::vector<VersionInfo>> ListVersions(const Caller& caller, std::string_view name,
                                                        uint32_t after, uint32_t count);

  // For RestoreService.
  HeldKind Held() const;

  // Rotates and destroys some of the keys that are due. One thread calls it, every second.
  absl::Status RunSchedules();

 private:
  absl::Status CheckName(const Caller& caller, std::string_view name) const;
  absl::StatusOr<KeyInfo> Insert(const Caller& caller, std::string_view name,
                                 const Algorithm& algorithm,
                                 const std::vector<rows::KeyVersion>& versions, bool exportable,
                                 std::string_view request_id);
  absl::StatusOr<rows::KeyVersion> ReadForeign(const Algorithm& algorithm,
                                               const ForeignVersion& given) const;
  // Runs `change`, which returns the version that it added, once for each `request_id`.
  absl::StatusOr<KeyInfo> AddVersionOnce(
      const Caller& caller, std::string_view name, std::string_view request_id,
      std::string_view content,
      absl::FunctionRef<absl::StatusOr<int64_t>(store::Transaction&)> change);
  absl::Status RunSchedule(const std::string& name);
  void EndHold(const store::Transaction& tx, rows::Key& key) const;

  store::Store& store_;
  const Limits limits_;
  const KeySettings settings_;
  std::string last_due_;  // where RunSchedules goes on, so that a damaged key holds up no other
};

}  // namespace curvet
