#pragma once

#include "access/api_tokens.h"
#include "access/audit_log.h"
#include "access/held.h"
#include "curvet/v1/restore.pb.h"
#include "rpc/module.h"

namespace curvet {

class TokenCredential;

// API tokens, the audit log, and held things. Later modules add to it while they are installed.
class AccessModule final : public Module {
 public:
  absl::Status Install(Host& host) override;

  void AddHeld(v1::HeldKind name, HeldKind kind) { held_kinds_.emplace(name, std::move(kind)); }
  void OnRevocation(EndWhatItMade end) { enders_.push_back(std::move(end)); }
  const std::vector<EndWhatItMade>& enders() const { return enders_; }
  // Hands `kind` the API tokens that start with `prefix`.
  void AcceptAlso(std::string_view prefix, CredentialKind& kind);
  void AddAuditAlias(AuditAlias alias) { aliases_.push_back(std::move(alias)); }

 private:
  void ServeTokensAndAudit(Host& host) const;
  void ServeHeld(Host& host) const;

  TokenCredential* credential_ = nullptr;
  std::map<v1::HeldKind, HeldKind> held_kinds_;
  std::vector<EndWhatItMade> enders_;
  std::vector<AuditAlias> aliases_;
};

}  // namespace curvet
