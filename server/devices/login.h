// The responder of a device's Noise handshake, and of the channel that follows.
#pragma once

#include <string>
#include <string_view>

#include "base/config.h"
#include "devices/suite.h"
#include "login/sessions.h"
#include "store/store.h"

namespace curvet::devices {

// A Noise message for the device, and the flow that its next one belongs to.
struct Step {
  std::string flow_id;
  std::string message;
};

class Login {
 public:
  Login(store::Store& store, const Sessions& sessions, const Limits& limits)
      : store_(store), sessions_(sessions), limits_(limits) {}

  absl::StatusOr<Step> Start(const Suite& suite, std::string_view server_key_hint,
                             std::string_view message) const;
  absl::StatusOr<Step> Finish(std::string_view flow_id, std::string_view message) const;
  absl::StatusOr<Step> Exchange(std::string_view flow_id, std::string_view message) const;

 private:
  class Turn;

  store::Store& store_;
  const Sessions& sessions_;
  const Limits limits_;
};

}  // namespace curvet::devices
