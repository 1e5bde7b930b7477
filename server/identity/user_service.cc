// The methods of AdminService for users and their sessions.
#include "curvet/v1/admin.pb.h"
#include "curvet/v1/user.pb.h"
#include "identity/module.h"
#include "identity/session_messages.h"
#include "rpc/paging.h"

namespace curvet {
namespace {

void SetUser(v1::User* message, const UserInfo& info) {
  message->set_id(info.user.id);
  message->set_username(info.user.shown_name());
  message->set_normal_username(info.user.username);
  message->set_held(info.user.held);
  message->set_locked(info.locked);
  message->set_failed_logins(info.failed_logins);
  message->set_disabled(!info.user.enabled);
  SetTimestamp(message->mutable_create_time(), info.user.create_time);
  message->set_password_outdated(info.password_outdated);
}

class UserAdminService {
 public:
  UserAdminService(store::Store& store, Users& users, Sessions& sessions, const Limits& limits)
      : store_(store), users_(users), sessions_(sessions), max_page_(limits.page_items) {}

  void Register(Host& host) {
    using Self = UserAdminService;
    host.Rpc("AdminService/GetUser", kWaitsForDisk, this, &Self::Get);
    host.Rpc("AdminService/ListUsers", kSlow, this, &Self::List);
    host.Rpc("AdminService/RenameUser", kSlow, this, &Self::Rename);
    host.Rpc("AdminService/DeleteUser", kSlow, this, &Self::Delete);
    host.Rpc("AdminService/UnlockUser", kSlow, this, &Self::UnlockUser);
    host.Rpc("AdminService/DisableUser", kUrgent, this, &Self::DisableUser);
    host.Rpc("AdminService/EnableUser", kSlow, this, &Self::EnableUser);
    host.Rpc("AdminService/ListUserSessions", kWaitsForDisk, this, &Self::ListSessions);
    host.Rpc("AdminService/RevokeUserSessions", kUrgent, this, &Self::RevokeSessions);
    host.Rpc("AdminService/IntrospectToken", kWaitsForDisk, this, &Self::Introspect);
    host.Rpc("AdminService/RotateJwtKey", kSlow, this, &Self::RotateJwtKey);
  }

 private:
  absl::StatusOr<v1::GetUserResponse> Get(const Caller& /*caller*/,
                                          const v1::GetUserRequest& request) {
    ASSIGN_OR_RETURN(const UserInfo user, request.has_id() ? users_.GetById(request.id())
                                                           : users_.Get(request.username()));
    v1::GetUserResponse response;
    SetUser(response.mutable_user(), user);
    return response;
  }

  absl::StatusOr<v1::ListUsersResponse> List(const Caller& /*caller*/,
                                             const v1::ListUsersRequest& request) {
    ASSIGN_OR_RETURN(const Page page, Page::Of(request, max_page_));
    ASSIGN_OR_RETURN(std::vector<UserInfo> users, users_.List(page.after, page.size + 1));
    v1::ListUsersResponse response;
    response.set_next_page_token(
        page.Cut(users, [](const UserInfo& info) { return info.user.username; }));
    for (const UserInfo& user : users) SetUser(response.add_users(), user);
    return response;
  }

  absl::StatusOr<v1::RenameUserResponse> Rename(const Caller& caller,
                                                const v1::RenameUserRequest& request) {
    RETURN_IF_ERROR(users_.Rename(caller, request.username(), request.new_username()));
    return v1::RenameUserResponse();
  }

  absl::StatusOr<v1::DeleteUserResponse> Delete(const Caller& caller,
                                                const v1::DeleteUserRequest& request) {
    RETURN_IF_ERROR(users_.Delete(caller, request.username()));
    return v1::DeleteUserResponse();
  }

  absl::StatusOr<v1::UnlockUserResponse> UnlockUser(const Caller& caller,
                                                    const v1::UnlockUserRequest& request) {
    ASSIGN_OR_RETURN(const int64_t locked_pins, users_.Unlock(caller, request.username()));
    v1::UnlockUserResponse response;
    response.set_locked_pins(static_cast<uint32_t>(locked_pins));
    return response;
  }

  absl::StatusOr<v1::DisableUserResponse> DisableUser(const Caller& caller,
                                                      const v1::DisableUserRequest& request) {
    RETURN_IF_ERROR(users_.SetEnabled(caller, request.username(), false).status());
    return v1::DisableUserResponse();
  }

  absl::StatusOr<v1::EnableUserResponse> EnableUser(const Caller& caller,
                                                    const v1::EnableUserRequest& request) {
    ASSIGN_OR_RETURN(const bool held, users_.SetEnabled(caller, request.username(), true));
    v1::EnableUserResponse response;
    response.set_held(held);
    return response;
  }

  absl::StatusOr<v1::ListUserSessionsResponse> ListSessions(
      const Caller& caller, const v1::ListUserSessionsRequest& request) {
    ASSIGN_OR_RETURN(const UserInfo info, users_.Get(request.username()));
    return SessionList<v1::ListUserSessionsResponse>(sessions_, caller, info.user.id);
  }

  absl::StatusOr<v1::RevokeUserSessionsResponse> RevokeSessions(
      const Caller& caller, const v1::RevokeUserSessionsRequest& request) {
    ASSIGN_OR_RETURN(const UserInfo info, users_.Get(request.username()));
    RETURN_IF_ERROR(request.has_session_id()
                        ? sessions_.Revoke(caller, info.user.id, request.session_id())
                        : sessions_.RevokeAll(caller, info.user.id));
    return v1::RevokeUserSessionsResponse();
  }

  absl::StatusOr<v1::IntrospectTokenResponse> Introspect(
      const Caller& /*caller*/, const v1::IntrospectTokenRequest& request) {
    if (request.token().empty()) return InvalidField("token", "is required");
    const absl::StatusOr<ActiveToken> token = store_.ReadValue(
        [&](store::Transaction& tx) { return sessions_.Check(tx, request.token()); });
    v1::IntrospectTokenResponse response;
    response.set_active(token.ok());
    if (absl::IsUnauthenticated(token.status())) return response;
    RETURN_IF_ERROR(token.status());
    const Claims& claims = token->claims;
    response.set_subject(claims.subject);
    response.set_username(token->shown_name);
    response.set_session_id(claims.session_id);
    response.set_device_id(claims.device_id);
    for (const std::string& method : claims.methods) response.add_methods(method);
    SetTimestamp(response.mutable_login_time(), claims.login_time);
    SetTimestamp(response.mutable_expire_time(), claims.expire_time);
    return response;
  }

  absl::StatusOr<v1::RotateJwtKeyResponse> RotateJwtKey(const Caller& caller,
                                                        const v1::RotateJwtKeyRequest& request) {
    v1::RotateJwtKeyResponse response;
    ASSIGN_OR_RETURN(*response.mutable_key_id(),
                     sessions_.tokens().RotateKey(caller, request.revoke()));
    return response;
  }

  store::Store& store_;
  Users& users_;
  Sessions& sessions_;
  const uint32_t max_page_;
};

}  // namespace

void IdentityModule::ServeUsers(Host& host) {
  host.Make<UserAdminService>(host.store(), *users_, *sessions_, host.limits()).Register(host);
}

}  // namespace curvet
