// The part of KeyManager that changes a key as it ages: rotation, versions and deletion.
#include <algorithm>
#include <chrono>
#include <utility>

#include "base/errors.h"
#include "keys/key_checks.h"
#include "keys/key_manager.h"
#include "keys/key_records.h"
#include "store/stored_times.h"

namespace curvet {
namespace {

using store::kNever;
using store::Transaction;

constexpr int64_t kDueKeysAtATime = 256;

// Made outside the transaction that stores it, where it cannot hold up other writes.
struct NextPair {
  std::string key_id;
  KeyPair pair;
};

absl::StatusOr<rows::Key> RequireUsableKey(Transaction& tx, std::string_view name) {
  ASSIGN_OR_RETURN(rows::Key key, RequireKey(tx, name, "name"));
  RETURN_IF_ERROR(CheckUsable(key, tx.epoch, "name"));
  return key;
}

absl::StatusOr<rows::Key> ReadKey(store::Store& store, std::string_view name) {
  return store.ReadValue([&](Transaction& tx) { return RequireKey(tx, name, "name"); });
}

absl::StatusOr<NextPair> GenerateFor(const rows::Key& key) {
  ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(key.algorithm));
  ASSIGN_OR_RETURN(KeyPair pair, algorithm->Generate());
  return NextPair{key.id, std::move(pair)};
}

absl::Status AddVersion(Transaction& tx, rows::Key& key, const NextPair& next) {
  return key.id == next.key_id ? AppendVersion(tx, key, next.pair) : KeyReplaced();
}

absl::Status EnsurePublished(Transaction& tx, const Caller& caller, rows::Key& key,
                             const NextPair& next) {
  if (HasPublishedVersion(key)) return absl::OkStatus();
  RETURN_IF_ERROR(AddVersion(tx, key, next));
  Audit(tx, caller, "key.publish", key.name, "version " + std::to_string(key.latest_version));
  return absl::OkStatus();
}

// A key with a schedule has a published version, so `next` is used at most once.
absl::Status Activate(Transaction& tx, const Caller& caller, rows::Key& key, const NextPair& next) {
  if (!HasPublishedVersion(key)) RETURN_IF_ERROR(AddVersion(tx, key, next));
  key.current_version = key.latest_version;
  Audit(tx, caller, "key.rotate", key.name, "version " + std::to_string(key.current_version));
  if (key.rotation_period_ms != 0) {
    // From now, even if this rotation is late: verifiers get a whole period to fetch each version.
    key.next_rotation_time = tx.now() + absl::Milliseconds(key.rotation_period_ms);
    RETURN_IF_ERROR(EnsurePublished(tx, caller, key, next));
  }
  return rows::SaveKey(tx, key);
}

VersionInfo InfoOf(const rows::KeyVersion& version) {
  return {static_cast<uint32_t>(version.version),
          version.public_key,
          version.create_time,
          version.enabled,
          version.imported,
          version.certificate_chain};
}

const Caller& TheServer() {
  static const Caller server(std::make_shared<Grant>(Grant{"curvetd", {}, {}}));
  return server;
}

}  // namespace

absl::StatusOr<KeyInfo> KeyManager::Rotate(const Caller& caller, std::string_view name,
                                           std::string_view request_id, Rotation rotation) {
  RETURN_IF_ERROR(CheckName(caller, name));
  ASSIGN_OR_RETURN(const rows::Key before, ReadKey(store_, name));
  ASSIGN_OR_RETURN(const NextPair next, GenerateFor(before));
  const bool activate = rotation == Rotation::kActivate;
  const auto change = [&](Transaction& tx) -> absl::StatusOr<int64_t> {
    ASSIGN_OR_RETURN(rows::Key key, RequireUsableKey(tx, name));
    RETURN_IF_ERROR(activate ? Activate(tx, caller, key, next)
                             : EnsurePublished(tx, caller, key, next));
    return activate ? key.current_version : key.latest_version;
  };
  return AddVersionOnce(caller, name, request_id,
                        store::Encode({activate ? "key.rotate" : "key.publish", name}), change);
}

absl::Status KeyManager::RotatePast(const rows::Key& before, uint32_t spent) {
  ASSIGN_OR_RETURN(const NextPair next, GenerateFor(before));
  RETURN_IF_ERROR(store_.Write(store::Scope::Everything(), [&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(rows::Key key, RequireUsableKey(tx, before.name));
    return key.current_version == spent ? Activate(tx, TheServer(), key, next) : absl::OkStatus();
  }));
  return store_.Refresh();  // Another replica may have come first.
}

absl::Status KeyManager::CheckPeriod(absl::Duration period) const {
  const std::chrono::seconds shortest = settings_.shortest_rotation_period;
  if (period == absl::ZeroDuration() || period >= absl::FromChrono(shortest))
    return absl::OkStatus();
  return InvalidField("period", "must be at least " + std::to_string(shortest.count()) +
                                    " seconds (limits.shortest_rotation_period)");
}

absl::StatusOr<KeyInfo> KeyManager::Schedule(const Caller& caller, std::string_view name,
                                             absl::Duration period) {
  RETURN_IF_ERROR(CheckName(caller, name));
  RETURN_IF_ERROR(CheckPeriod(period));
  const bool ends = period == absl::ZeroDuration();
  NextPair next;
  if (!ends) {
    ASSIGN_OR_RETURN(const rows::Key before, ReadKey(store_, name));
    ASSIGN_OR_RETURN(next, GenerateFor(before));
  }
  return store_.WriteValue(
      store::Scope::Everything(), [&](Transaction& tx) -> absl::StatusOr<KeyInfo> {
        ASSIGN_OR_RETURN(rows::Key key,
                         ends ? RequireKey(tx, name, "name") : RequireUsableKey(tx, name));
        if (absl::Milliseconds(key.rotation_period_ms) != period) {
          key.rotation_period_ms = absl::ToInt64Milliseconds(period);
          key.next_rotation_time = ends ? kNever : tx.now() + period;
          Audit(tx, caller, "key.schedule", name,
                ends ? "none" : "every " + absl::FormatDuration(period));
          if (!ends) RETURN_IF_ERROR(EnsurePublished(tx, caller, key, next));
          RETURN_IF_ERROR(rows::SaveKey(tx, key));
        }
        return Describe(tx, key, key.current_version);
      });
}

absl::StatusOr<KeyInfo> KeyManager::SetDeleted(const Caller& caller, std::string_view name,
                                               bool deleted) {
  RETURN_IF_ERROR(CheckName(caller, name));
  return store_.WriteValue(
      store::Scope::Everything(), [&](Transaction& tx) -> absl::StatusOr<KeyInfo> {
        ASSIGN_OR_RETURN(rows::Key key, RequireKey(tx, name, "name"));
        if ((key.destroy_time != kNever) != deleted) {
          ASSIGN_OR_RETURN(const absl::Time now, store::LatestPossibleTime(tx));
          key.destroy_time =
              deleted ? now + absl::FromChrono(settings_.key_recovery_period) : kNever;
          RETURN_IF_ERROR(rows::SaveKey(tx, key));
          Audit(tx, caller, deleted ? "key.delete" : "key.undelete", name);
        }
        return Describe(tx, key, key.current_version);
      });
}

absl::StatusOr<VersionInfo> KeyManager::SetVersionEnabled(const Caller& caller,
                                                          std::string_view name, uint32_t version,
                                                          bool enabled) {
  RETURN_IF_ERROR(CheckName(caller, name));
  if (version == 0) return InvalidField("version", "is required");
  return store_.WriteValue(
      store::Scope::Everything(), [&](Transaction& tx) -> absl::StatusOr<VersionInfo> {
        ASSIGN_OR_RETURN(const rows::Key key, RequireKey(tx, name, "name"));
        ASSIGN_OR_RETURN(rows::KeyVersion stored, RequireVersion(tx, key, version, "version"));
        if (!enabled && version >= key.current_version) {
          return Error(absl::StatusCode::kFailedPrecondition, "KEY_VERSION_IN_USE",
                       "that version signs, or is next to; rotate past it, or disable the key",
                       "version");
        }
        if (std::exchange(stored.retired, false) || stored.enabled != enabled) {
          RETURN_IF_ERROR(SaveEnabled(tx, caller, key, stored, enabled));
        }
        return InfoOf(stored);
      });
}

absl::StatusOr<std::vector<VersionInfo>> KeyManager::ListVersions(const Caller& caller,
                                                                  std::string_view name,
                                                                  uint32_t after, uint32_t count) {
  RETURN_IF_ERROR(CheckName(caller, name));
  return store_.ReadValue([&](Transaction& tx) -> absl::StatusOr<std::vector<VersionInfo>> {
    ASSIGN_OR_RETURN(const rows::Key key, RequireKey(tx, name, "name"));
    ASSIGN_OR_RETURN(const auto versions, rows::ReadKeyVersions(tx, key, after, count));
    std::vector<VersionInfo> page(versions.size());
    std::ranges::transform(versions, page.begin(), InfoOf);
    return page;
  });
}

absl::Status KeyManager::RunSchedules() {
  using Clock = std::chrono::steady_clock;
  const auto list = [&](Transaction& tx) {
    return rows::ListDueKeys(tx, last_due_, kDueKeysAtATime);
  };
  ASSIGN_OR_RETURN(const std::vector<std::string> due, store_.ReadValue(list));
  const Clock::time_point pause_at =
      Clock::now() + std::chrono::seconds(1);  // so the server can stop
  absl::Status first_failure;
  for (const std::string& name : due) {
    if (Clock::now() > pause_at) return first_failure;
    last_due_ = name;
    if (const absl::Status status = RunSchedule(name); !status.ok()) {
      first_failure.Update({status.code(), name + ": " + std::string(status.message())});
    }
  }
  if (std::ssize(due) < kDueKeysAtATime) last_due_.clear();
  return first_failure;
}

// The write decides again what is due: a caller or another replica may have come first.
absl::Status KeyManager::RunSchedule(const std::string& name) {
  ASSIGN_OR_RETURN(const rows::Key before, ReadKey(store_, name));
  const bool rotates = before.destroy_time == kNever;
  NextPair next;
  if (rotates) {
    ASSIGN_OR_RETURN(next, GenerateFor(before));
  }
  return store_.Write(store::Scope::Everything(), [&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(std::optional<rows::Key> key, rows::FindKey(tx, name));
    if (!key || key->epoch != tx.epoch || tx.clock_in_doubt) return absl::OkStatus();
    if (key->destroy_time <= tx.now()) {
      Audit(tx, TheServer(), "key.destroy", name);
      return rows::DestroyKey(tx, *key);
    }
    const bool due =
        rotates && key->next_rotation_time <= tx.now() && CheckUsable(*key, tx.epoch, "name").ok();
    return due ? Activate(tx, TheServer(), *key, next) : absl::OkStatus();
  });
}

}  // namespace curvet
