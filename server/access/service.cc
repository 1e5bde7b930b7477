// The methods of AdminService for API tokens and the audit log.
#include <google/protobuf/descriptor.h>

#include <algorithm>

#include "access/module.h"
#include "curvet/v1/admin.pb.h"
#include "rpc/duration.h"
#include "rpc/paging.h"
#include "rpc/timestamp.h"

namespace curvet {
namespace {

void SetToken(v1::Token* token, const rows::ApiToken& stored) {
  token->set_id(stored.id);
  token->set_description(stored.description);
  token->mutable_actions()->Assign(stored.actions.begin(), stored.actions.end());
  token->mutable_key_prefixes()->Assign(stored.key_prefixes.begin(), stored.key_prefixes.end());
  token->set_maker(stored.maker);
  token->set_held(stored.held && stored.revoke_time == store::kNever);
  SetTimestamp(token->mutable_create_time(), stored.create_time);
  if (stored.expire_time != store::kNever)
    SetTimestamp(token->mutable_expire_time(), stored.expire_time);
  if (stored.revoke_time != store::kNever)
    SetTimestamp(token->mutable_revoke_time(), stored.revoke_time);
}

class AccessService {
 public:
  AccessService(Host& host, const std::vector<EndWhatItMade>& enders,
                const std::vector<AuditAlias>& aliases)
      : store_(host.store()),
        limits_(host.limits()),
        aliases_(aliases),
        tokens_(store_, host, limits_, enders) {}

  void Register(Host& host) {
    host.Rpc("AdminService/CreateToken", kSlow, this, &AccessService::CreateToken);
    host.Rpc("AdminService/ListTokens", kSlow, this, &AccessService::ListTokens);
    host.Rpc("AdminService/RevokeToken", kUrgent, this, &AccessService::RevokeToken);
    host.Rpc("AdminService/ListAuditEntries", kSlow, this, &AccessService::ListAuditEntries);
  }

 private:
  absl::StatusOr<v1::CreateTokenResponse> CreateToken(const Caller& caller,
                                                      const v1::CreateTokenRequest& request) {
    TokenOrder order{.description = request.description(),
                     .actions = {request.actions().begin(), request.actions().end()},
                     .key_prefixes = {request.key_prefixes().begin(), request.key_prefixes().end()},
                     .lifetime = std::nullopt,
                     .request_id = request.request_id()};
    if (request.has_lifetime()) {
      ASSIGN_OR_RETURN(order.lifetime, ReadDuration("lifetime", request.lifetime()));
    }
    ASSIGN_OR_RETURN(const IssuedToken issued, tokens_.Create(caller, order));
    v1::CreateTokenResponse response;
    SetToken(response.mutable_token(), issued.stored);
    response.set_secret(issued.secret);
    return response;
  }

  absl::StatusOr<v1::ListTokensResponse> ListTokens(const Caller& caller,
                                                    const v1::ListTokensRequest& request) {
    ASSIGN_OR_RETURN(const Page page, Page::Of(request, limits_.page_items));
    ASSIGN_OR_RETURN(auto tokens, tokens_.List(caller, page.after, page.size + 1));
    v1::ListTokensResponse response;
    response.set_next_page_token(page.Cut(tokens, &rows::ApiToken::id));
    for (const rows::ApiToken& token : tokens) SetToken(response.add_tokens(), token);
    return response;
  }

  absl::StatusOr<v1::RevokeTokenResponse> RevokeToken(const Caller& caller,
                                                      const v1::RevokeTokenRequest& request) {
    std::optional<bool> with_descendants;
    if (request.has_revoke_descendants()) with_descendants = request.revoke_descendants();
    ASSIGN_OR_RETURN(Revocation done, tokens_.Revoke(caller, request.id(), with_descendants));
    v1::RevokeTokenResponse response;
    SetToken(response.mutable_token(), done.token);
    response.set_revoked_descendant_count(done.ended.size());
    response.set_kept_descendant_count(done.kept);
    done.ended.resize(std::min<size_t>(done.ended.size(), limits_.page_items));
    for (const rows::ApiToken& token : done.ended) {
      SetToken(response.add_revoked_descendants(), token);
    }
    return response;
  }

  absl::StatusOr<v1::ListAuditEntriesResponse> ListAuditEntries(
      const Caller& caller, const v1::ListAuditEntriesRequest& request) {
    ASSIGN_OR_RETURN(const Page page, Page::Of(request, limits_.page_items));
    ASSIGN_OR_RETURN(const int64_t after, AuditPosition(page, request.after_sequence()));
    const AuditQuery query{after, request.actor(), request.action_prefix(), request.subject()};
    ASSIGN_OR_RETURN(const AuditPage found,
                     ReadAuditLog(store_, caller, query, aliases_, page.size));

    v1::ListAuditEntriesResponse response;
    response.set_next_page_token(found.NextPageToken());
    for (const auto& [sequence, time, change, proof] : found.entries) {
      v1::AuditEntry* entry = response.add_entries();
      entry->set_sequence(sequence);
      SetTimestamp(entry->mutable_time(), time);
      entry->set_actor(change.actor);
      entry->set_action(change.action);
      entry->set_subject(change.subject);
      entry->set_detail(change.detail);
    }
    return response;
  }

  store::Store& store_;
  const Limits limits_;
  const std::vector<AuditAlias>& aliases_;
  ApiTokens tokens_;
};

}  // namespace

void AccessModule::ServeTokensAndAudit(Host& host) const {
  host.Make<AccessService>(host, enders_, aliases_).Register(host);
}

}  // namespace curvet
