// One-time codes, and the responder of the CPace run that spends one.
#pragma once

#include <string>
#include <string_view>

#include "access/caller.h"
#include "base/config.h"
#include "devices/suite.h"
#include "store/pairing_slots.h"
#include "store/store.h"

namespace curvet::devices {

struct PairingOffer {
  std::string_view slot;
  std::string_view session_id;
  std::string_view share;
  std::string_view public_key;
};

struct PairingAnswer {
  std::string flow_id;
  std::string share;
  std::string server_public_key;
};

class Pairing {
 public:
  Pairing(store::Store& store, const Limits& limits) : store_(store), limits_(limits) {}

  absl::StatusOr<store::PairingSlot> CreateCode(const Caller& caller, const Suite& suite,
                                                std::string_view device_id) const;
  absl::StatusOr<PairingAnswer> Start(const Suite& suite, const PairingOffer& offer) const;

  // Returns the server's tag.
  absl::StatusOr<std::string> Finish(std::string_view flow_id, std::string_view tag) const;

 private:
  absl::StatusOr<std::string> Judge(store::Transaction& tx, std::string_view state,
                                    std::string_view tag, const std::string& finish_hash) const;

  store::Store& store_;
  const Limits limits_;
};

}  // namespace curvet::devices
