#pragma once

#include <shared_mutex>
#include <string>
#include <unordered_map>

#include "rpc/caller.h"
#include "store/cache.h"
#include "store/store.h"

namespace curvet {

// Accepts the API tokens in the store, and so never a login token.
class TokenCredential final : public CredentialKind {
 public:
  explicit TokenCredential(store::Store& store);

  bool Serves(std::string_view permission) const override {
    return !IsAccountPermission(permission);
  }
  absl::StatusOr<Caller> Identify(std::string_view bearer_token,
                                  std::string_view permission) override;
  bool Recognizes(std::string_view bearer_token) override;
  std::string IdOf(std::string_view bearer_token) override;

  // Call it before serving.
  void Delegate(std::string_view prefix, CredentialKind& kind) {
    other_prefix_ = prefix;
    other_ = &kind;
  }

 private:
  struct CachedToken {
    Grant grant;
    absl::Time expire_time;
    absl::Status refusal;  // if it is revoked or held
  };

  absl::StatusOr<std::shared_ptr<const CachedToken>> Load(std::string_view secret_hash);
  // Adds the token `id` to `live_`, or all tokens if it is empty.
  void Learn(std::string_view id);

  store::Store& store_;
  std::string other_prefix_;
  CredentialKind* other_ = nullptr;
  store::Cache<CachedToken> cache_;  // by hash, so that a look-up's timing says nothing of a token
  std::shared_mutex live_mutex_;
  std::unordered_map<std::string, absl::Time> live_;  // from hash to expiry
  std::unordered_map<std::string, std::string> ids_;  // by hash, of those that have been used
};

}  // namespace curvet
