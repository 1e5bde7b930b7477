#include "access/module.h"

#include "access/token_credential.h"

namespace curvet {

void AccessModule::AcceptAlso(std::string_view prefix, CredentialKind& kind) {
  credential_->Delegate(prefix, kind);
}

absl::Status AccessModule::Install(Host& host) {
  credential_ = &host.Make<TokenCredential>(host.store());
  host.Accept(*credential_);
  ServeTokensAndAudit(host);
  ServeAudit(host);
  ServeHeld(host);

  const auto confirm = [](store::Transaction& tx, const Caller& caller, const std::string& id) {
    return ConfirmRow(tx, id, rows::FindApiTokenById(tx, id), rows::UpdateApiToken,
                      {std::string(caller.id()), "api_token.confirm", id, ""});
  };
  const auto lacks = [](const Caller& caller) {
    return caller.HasAction("*") && caller.CanAccessKey("")
               ? nullptr
               : "held API tokens need a token that allows everything";
  };
  AddHeld(v1::HELD_KIND_API_TOKEN, {rows::ListHeldApiTokens, confirm, lacks});
  return absl::OkStatus();
}

}  // namespace curvet
