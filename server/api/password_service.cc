#include "api/handlers.h"
#include "api/timestamp.h"
#include "curvet/v1/password.pb.h"
#include "login/accounts.h"
#include "login/password_login.h"

namespace curvet {
namespace {

void SetKsf(v1::Ksf* message, const KsfConfig& ksf) {
  message->set_memory_kib(ksf.memory_kib);
  message->set_passes(ksf.passes);
  message->set_lanes(ksf.lanes);
}

// Text that does not decode names no flow, like any other unknown ID.
absl::StatusOr<std::string> DecodeFlowId(std::string_view text) {
  if (text.empty()) return InvalidField("flow_id", "is required");
  return FromBase64Url(text).value_or("");
}

class PasswordService final : public Service {
 public:
  PasswordService(Accounts& accounts, PasswordLogin& login) : accounts_(accounts), login_(login) {}

  void Register(MethodTable& table) override {
    constexpr Queue kQueue = Queue::kAnonymous;
    table.Add("PasswordService/StartRegistration", kQueue, this,
              &PasswordService::StartRegistration);
    table.Add("PasswordService/FinishRegistration", kQueue, this,
              &PasswordService::FinishRegistration);
    table.Add("PasswordService/StartLogin", kQueue, this, &PasswordService::StartLogin);
    table.Add("PasswordService/FinishLogin", kQueue, this, &PasswordService::FinishLogin);
  }

 private:
  absl::StatusOr<v1::StartRegistrationResponse> StartRegistration(
      const Caller& /*caller*/, const v1::StartRegistrationRequest& request) {
    ASSIGN_OR_RETURN(const RegistrationReply reply,
                     accounts_.StartRegistration(request.username(), request.registration_request(),
                                                 request.ticket()));
    v1::StartRegistrationResponse response;
    response.set_flow_id(Base64Url(reply.flow_id));
    response.set_registration_response(reply.response);
    SetKsf(response.mutable_ksf(), reply.ksf);
    return response;
  }

  absl::StatusOr<v1::FinishRegistrationResponse> FinishRegistration(
      const Caller& /*caller*/, const v1::FinishRegistrationRequest& request) {
    ASSIGN_OR_RETURN(const std::string flow_id, DecodeFlowId(request.flow_id()));
    RETURN_IF_ERROR(accounts_.FinishRegistration(flow_id, request.registration_record()));
    return v1::FinishRegistrationResponse();
  }

  absl::StatusOr<v1::StartLoginResponse> StartLogin(const Caller& /*caller*/,
                                                    const v1::StartLoginRequest& request) {
    ASSIGN_OR_RETURN(const LoginChallenge challenge,
                     login_.Start(request.username(), request.ke1(), request.known_client_token()));
    v1::StartLoginResponse response;
    response.set_flow_id(Base64Url(challenge.flow_id));
    response.set_ke2(challenge.ke2);
    SetKsf(response.mutable_ksf(), challenge.ksf);
    return response;
  }

  absl::StatusOr<v1::FinishLoginResponse> FinishLogin(const Caller& /*caller*/,
                                                      const v1::FinishLoginRequest& request) {
    ASSIGN_OR_RETURN(const std::string flow_id, DecodeFlowId(request.flow_id()));
    ASSIGN_OR_RETURN(const LoginResult result, login_.Finish(flow_id, request.ke3()));
    v1::FinishLoginResponse response;
    response.mutable_session()->set_token(result.session.token);
    SetTimestamp(response.mutable_session()->mutable_expire_time(), result.session.expire_time);
    response.set_known_client_token(result.known_client_token);
    return response;
  }

  Accounts& accounts_;
  PasswordLogin& login_;
};

}  // namespace

std::unique_ptr<Service> NewPasswordService(Accounts& accounts, PasswordLogin& login) {
  return std::make_unique<PasswordService>(accounts, login);
}

}  // namespace curvet
