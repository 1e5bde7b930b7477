#pragma once

#include "access/workloads/module.h"
#include "keys/module.h"

namespace curvet {

// The HTTP API of Vault's Transit engine, under /v1/. It only translates: keys, tokens, permissions
// and logs are curvet's own.
class VaultModule final : public Module {
 public:
  VaultModule(KeysModule& keys, WorkloadsModule& workloads) : keys_(keys), workloads_(workloads) {}

  Settings BindSettings() override {
    return {setting::Choice<bool>("vault_api", enabled_, "Serve Vault's Transit API under /v1/",
                                  {{"true", true}, {"false", false}})};
  }
  absl::Status Install(Host& host) override;

 private:
  KeysModule& keys_;
  WorkloadsModule& workloads_;
  bool enabled_ = false;
};

}  // namespace curvet
