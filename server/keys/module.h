#pragma once

#include <optional>

#include "access/module.h"
#include "keys/services.h"
#include "keys/settings.h"

namespace curvet {

// What a face translates to.
struct KeyParts {
  KeyManager& manager;
  Keys& keys;
  Signatures& signatures;
  Encryptions& encryptions;
  Macs& macs;
};

// Stored keys: their life cycle, and each purpose that they serve.
class KeysModule final : public Module {
 public:
  explicit KeysModule(AccessModule& access) : access_(access) {}

  Settings BindSettings() override { return settings_.Bind(); }
  absl::Status Install(Host& host) override;

  // Once it is installed.
  const KeyParts& parts() const { return *parts_; }

 private:
  AccessModule& access_;
  KeySettings settings_;
  std::optional<KeyParts> parts_;
};

}  // namespace curvet
