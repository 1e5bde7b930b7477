#pragma once

#include <string>

#include "io.h"

namespace curvet::cli {

// The options with which a BIP-340 key stands for a Taproot output.
struct Taproot {
  bool is_on = false;
  std::string merkle_root;

  Command& AddTo(Command& command) {
    return command
        .Flag("--taproot", is_on, "Use a bip340 key as Taproot tweaks it, without scripts")
        .Optional("--merkle-root", merkle_root, "The same, for the scripts with this root");
  }

  template <class Request>
  void Set(Request& request) const {
    if (!merkle_root.empty()) {
      request.set_taproot_merkle_root(ReadValue("--merkle-root", merkle_root, ""));
    } else if (is_on) {
      request.set_taproot_merkle_root("");
    }
  }
};

}  // namespace curvet::cli
