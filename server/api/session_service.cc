#include "api/handlers.h"
#include "api/session_messages.h"

namespace curvet {
namespace {

class SessionService final : public Service {
 public:
  explicit SessionService(const Sessions& sessions) : sessions_(sessions) {}

  void Register(MethodTable& table) override {
    constexpr Queue kQueue = Queue::kAnonymous;
    table.Add("SessionService/Refresh", kQueue, this, &SessionService::Refresh);
    table.Add("SessionService/Logout", kQueue, this, &SessionService::Logout);
    table.Add("SessionService/ListSessions", kQueue, this, &SessionService::List);
    table.Add("SessionService/RevokeSession", kQueue, this, &SessionService::Revoke);
    table.Add("SessionService/RevokeOtherSessions", kQueue, this, &SessionService::RevokeOthers);
  }

 private:
  absl::StatusOr<v1::RefreshResponse> Refresh(const Caller& /*caller*/,
                                              const v1::RefreshRequest& request) {
    ASSIGN_OR_RETURN(const Session session, sessions_.Refresh(request.refresh_token()));
    v1::RefreshResponse response;
    SetSession(response.mutable_session(), session);
    return response;
  }

  absl::StatusOr<v1::LogoutResponse> Logout(const Caller& /*caller*/,
                                            const v1::LogoutRequest& request) {
    RETURN_IF_ERROR(sessions_.LogOut(request.refresh_token()));
    return v1::LogoutResponse();
  }

  absl::StatusOr<v1::ListSessionsResponse> List(const Caller& caller,
                                                const v1::ListSessionsRequest& /*request*/) {
    return SessionList<v1::ListSessionsResponse>(sessions_, caller, caller.login().user_id);
  }

  absl::StatusOr<v1::RevokeSessionResponse> Revoke(const Caller& caller,
                                                   const v1::RevokeSessionRequest& request) {
    if (request.session_id().empty()) return InvalidField("session_id", "is required");
    RETURN_IF_ERROR(sessions_.Revoke(caller, caller.login().user_id, request.session_id()));
    return v1::RevokeSessionResponse();
  }

  absl::StatusOr<v1::RevokeOtherSessionsResponse> RevokeOthers(
      const Caller& caller, const v1::RevokeOtherSessionsRequest& /*request*/) {
    RETURN_IF_ERROR(sessions_.RevokeAll(caller, caller.login().user_id));
    return v1::RevokeOtherSessionsResponse();
  }

  const Sessions& sessions_;
};

}  // namespace

std::unique_ptr<Service> NewSessionService(const Sessions& sessions) {
  return std::make_unique<SessionService>(sessions);
}

}  // namespace curvet
