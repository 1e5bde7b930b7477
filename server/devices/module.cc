#include "devices/module.h"

#include "devices/login.h"
#include "devices/rows.h"
#include "devices/server_keys.h"

namespace curvet {
namespace {

absl::StatusOr<bool> ConfirmDevice(store::Transaction& tx, const Caller& caller,
                                   const std::string& id) {
  const auto save = [](store::Transaction& in, const rows::Device& device) {
    return rows::SaveDevices(in, {&device, 1});
  };
  return ConfirmRow(tx, id, rows::FindDevice(tx, id), save,
                    {std::string(caller.id()), "device.confirm", id, ""});
}

}  // namespace

absl::Status DevicesModule::Install(Host& host) {
  RETURN_IF_ERROR(devices::CreateServerKeys(host.store()));
  identity_.sessions().AcceptDevices(devices::HoldsLiveToken);
  identity_.access().AddHeld(v1::HELD_KIND_DEVICE, {rows::ListHeldDevices, ConfirmDevice});
  identity_.access().OnRevocation(rows::DeleteUnusedPairingSlotsMadeBy);
  Serve(host);
  return absl::OkStatus();
}

}  // namespace curvet
