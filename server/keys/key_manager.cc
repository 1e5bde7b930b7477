#include "keys/key_manager.h"

#include <algorithm>

#include "base/errors.h"
#include "base/label.h"
#include "keys/key_checks.h"
#include "keys/key_records.h"
#include "store/requests.h"

namespace curvet {

using store::Transaction;

absl::Status KeyManager::CheckName(const Caller& caller, std::string_view name) const {
  if (name.empty()) return InvalidField("name", "is required");
  RETURN_IF_ERROR(CheckLabel("name", name, limits_.name_bytes));
  if (name.front() == ' ' || name.back() == ' ') {
    return InvalidField("name", "may not start or end with a space");
  }
  return caller.CheckKeyAccess(name);
}

absl::StatusOr<KeyInfo> KeyManager::AddVersionOnce(
    const Caller& caller, std::string_view name, std::string_view request_id,
    std::string_view content, absl::FunctionRef<absl::StatusOr<int64_t>(Transaction&)> change) {
  RETURN_IF_ERROR(CheckLabel("request_id", request_id, limits_.name_bytes));
  const store::Request request{caller.id(), request_id, content,
                               store_.config().request_id_lifetime};
  return store_.WriteValue(
      store::Scope::Everything(), [&](Transaction& tx) -> absl::StatusOr<KeyInfo> {
        ASSIGN_OR_RETURN(const Secret result,
                         store::RunOnce(tx, request, [&]() -> absl::StatusOr<Secret> {
                           const absl::StatusOr<int64_t> version = change(tx);
                           if (!version.ok()) return version.status();
                           return store::Encode({*version});
                         }));
        ASSIGN_OR_RETURN(const rows::Key key, RequireKey(tx, name, "name"));
        return Describe(tx, key, store::FieldReader(result).Int(), "request_id");
      });
}

absl::StatusOr<KeyInfo> KeyManager::SetEnabled(const Caller& caller, std::string_view name,
                                               bool enabled) {
  RETURN_IF_ERROR(CheckName(caller, name));
  return store_.WriteValue(
      store::Scope::Everything(), [&](Transaction& tx) -> absl::StatusOr<KeyInfo> {
        ASSIGN_OR_RETURN(rows::Key key, RequireKey(tx, name, "name"));
        const bool held = key.epoch != tx.epoch;
        const bool confirms = held && caller.HasAction("held.confirm") && caller.CanAccessKey("");
        if (held && enabled && !confirms) return KeyHeld("name");
        if (key.enabled != enabled || confirms) {
          key.enabled = enabled;
          if (confirms) EndHold(tx, key);
          RETURN_IF_ERROR(rows::SaveKey(tx, key));
          Audit(tx, caller, enabled ? "key.enable" : "key.disable", name);
        }
        return Describe(tx, key, key.current_version);
      });
}

// Leaves saving the key to the caller. If it is deleted, its recovery period starts again: the
// deletion may have been undone after the backup.
void KeyManager::EndHold(const Transaction& tx, rows::Key& key) const {
  key.epoch = tx.epoch;
  key.destroy_time =
      std::max(key.destroy_time, tx.now() + absl::FromChrono(settings_.key_recovery_period));
}

HeldKind KeyManager::Held() const {
  const auto save = [this](Transaction& tx, rows::Key& key) {
    EndHold(tx, key);
    return rows::SaveKey(tx, key);
  };
  const auto confirm = [save](Transaction& tx, const Caller& caller, const std::string& name) {
    return ConfirmRow(tx, name, rows::FindKey(tx, name), save,
                      {std::string(caller.id()), "key.confirm", name, ""});
  };
  const auto lacks = [](const Caller& caller) {
    return caller.CanAccessKey("") ? nullptr : "held keys need a token that reaches every key";
  };
  return {rows::ListHeldKeys, confirm, lacks};
}

absl::StatusOr<KeyInfo> KeyManager::Get(const Caller& caller, std::string_view name,
                                        uint32_t version) {
  RETURN_IF_ERROR(CheckName(caller, name));
  return store_.ReadValue([&](Transaction& tx) -> absl::StatusOr<KeyInfo> {
    ASSIGN_OR_RETURN(const rows::Key key, RequireKey(tx, name, "name"));
    return Describe(tx, key, version);
  });
}

absl::StatusOr<std::vector<KeyInfo>> KeyManager::List(const Caller& caller, std::string_view after,
                                                      uint32_t count) {
  std::vector<std::string> prefixes = caller.key_prefixes();
  std::ranges::sort(prefixes);
  return store_.ReadValue([&](Transaction& tx) -> absl::StatusOr<std::vector<KeyInfo>> {
    std::vector<KeyInfo> page;
    for (const std::string& prefix : prefixes) {
      // Going on from the last name keeps nested prefixes from listing a key twice.
      ASSIGN_OR_RETURN(const std::vector<rows::Key> keys,
                       rows::ListKeys(tx, prefix, page.empty() ? after : page.back().name,
                                      count - std::ssize(page)));
      for (const rows::Key& key : keys) {
        ASSIGN_OR_RETURN(page.emplace_back(), Describe(tx, key, key.current_version));
      }
    }
    return page;
  });
}

}  // namespace curvet
