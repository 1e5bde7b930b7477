#include "login/pin/service.h"
#include "curvet/v1/pin.pb.h"
#include "identity/session_messages.h"
#include "login/pin/browsers.h"
#include "login/pin/enrollment.h"
#include "login/pin/login.h"
#include "rpc/codec.h"

namespace curvet {
namespace {

absl::Status CheckTokenCount(std::string_view field, int count) {
  return count <= 64 ? absl::OkStatus() : InvalidField(field, "must be at most 64");
}

absl::StatusOr<curvet_pin_mode> ModeOf(v1::PinMode mode) {
  if (!v1::PinMode_IsValid(mode)) return InvalidField("mode", "is not known");
  return mode == v1::PIN_MODE_EXPERIMENTAL_UNBALANCED ? CURVET_PIN_EXPERIMENTAL_UNBALANCED
                                                      : CURVET_PIN_BALANCED;
}

absl::StatusOr<std::string> ToJson(const pin::Outcome& outcome) {
  v1::PinLoginResult result;
  if (outcome.session) SetSession(result.mutable_session(), *outcome.session);
  result.set_invitation(outcome.invitation);
  result.set_recovery_code(outcome.recovery_code);
  result.set_gets_recovery_code(outcome.gets_code);
  result.set_has_recovery_code(outcome.has_code);
  result.set_browser_id(outcome.browser_id);
  result.set_username(outcome.username);
  result.set_failed_guesses(static_cast<uint32_t>(outcome.failed_guesses));
  return EncodeResponse(result, Encoding::kJson);
}

template <class Response>
absl::StatusOr<Response> Done(const absl::Status& status) {
  RETURN_IF_ERROR(status);
  return Response();
}

class PinService {
 public:
  explicit PinService(const pin::Context& context)
      : realm_(context.store.realm()),
        settings_(context.settings),
        enrollment_(context),
        login_(context),
        browsers_(context) {}

  void Register(Host& host) {
    host.Rpc("PinService/InviteBrowser", kWaitsForDisk, this, &PinService::InviteBrowser);
    host.Rpc("PinService/StartEnrollment", kFirstStep, this, &PinService::StartEnrollment);
    host.Rpc("PinService/FinishEnrollment", kLaterStep, this, &PinService::FinishEnrollment);
    host.Rpc("PinService/MatchTokens", kLaterStep, this, &PinService::MatchTokens);
    host.Rpc("PinService/StartLogin", kFirstStep, this, &PinService::StartLogin);
    host.Rpc("PinService/FinishLogin", kLaterStep, this, &PinService::FinishLogin);
    host.Rpc("PinService/RedeemCode", kLaterStep, this, &PinService::RedeemCode);
    host.Rpc("PinService/ListBrowsers", kWaitsForDisk, this, &PinService::ListBrowsers);
    host.Rpc("PinService/RevokeBrowser", kWaitsForDisk, this, &PinService::RevokeBrowser);
    host.Rpc("PinService/SetSecondStep", kWaitsForDisk, this, &PinService::SetSecondStep);
    host.Rpc("PinService/InviteUser", kSlow, this, &PinService::InviteUser);
    host.Rpc("PinService/ListUserBrowsers", kSlow, this, &PinService::ListUserBrowsers);
    host.Rpc("PinService/RevokeUserBrowser", kUrgent, this, &PinService::RevokeUserBrowser);
    host.Rpc("PinService/ConfirmUserBrowser", kSlow, this, &PinService::ConfirmUserBrowser);
    host.Rpc("PinService/ClearSecondStep", kSlow, this, &PinService::ClearSecondStep);
    host.Rpc("PinService/SetAuthority", kSlow, this, &PinService::SetAuthority);
  }

 private:
  absl::Status CheckOn() const {
    if (settings_.pin_login) return absl::OkStatus();
    return Error(absl::StatusCode::kFailedPrecondition, "PIN_LOGIN_DISABLED",
                 "PIN login is turned off (setting pin_login); if the account requires a PIN, an "
                 "administrator must clear its second step");
  }

  absl::StatusOr<v1::InviteBrowserResponse> InviteBrowser(
      const Caller& caller, const v1::InviteBrowserRequest& /*request*/) const {
    RETURN_IF_ERROR(CheckOn());
    v1::InviteBrowserResponse response;
    ASSIGN_OR_RETURN(*response.mutable_invitation(), browsers_.InviteOwn(caller));
    return response;
  }

  absl::StatusOr<v1::StartEnrollmentResponse> StartEnrollment(
      const Caller& /*caller*/, const v1::StartEnrollmentRequest& request) const {
    RETURN_IF_ERROR(CheckOn());
    ASSIGN_OR_RETURN(const pin::EnrollmentOffer offer, enrollment_.Start(request.invitation()));
    v1::StartEnrollmentResponse response;
    response.set_flow_id(Base64Url(offer.flow_id));
    response.set_realm(realm_);
    response.set_user_id(offer.user.id);
    response.set_credential_id(offer.credential_id);
    response.set_username(offer.user.shown_name());
    return response;
  }

  absl::StatusOr<v1::FinishEnrollmentResponse> FinishEnrollment(
      const Caller& /*caller*/, const v1::FinishEnrollmentRequest& request) const {
    RETURN_IF_ERROR(CheckOn());
    ASSIGN_OR_RETURN(const std::string flow_id, DecodeFlowId(request.flow_id()));
    ASSIGN_OR_RETURN(const curvet_pin_mode mode, ModeOf(request.mode()));
    const auto& replaces = request.replaces_credential_ids();
    RETURN_IF_ERROR(CheckTokenCount("replaces_credential_ids", replaces.size()));
    pin::NewBrowser browser{std::nullopt, mode, request.name(), {replaces.begin(), replaces.end()}};
    if (!request.from_authority()) browser.verifier = request.verifier();
    ASSIGN_OR_RETURN(const pin::Enrolled enrolled, enrollment_.Finish(flow_id, browser));
    v1::FinishEnrollmentResponse response;
    response.set_browser_id(enrolled.browser_id);
    response.set_recovery_code(enrolled.recovery_code);
    return response;
  }

  absl::StatusOr<v1::MatchTokensResponse> MatchTokens(const Caller& /*caller*/,
                                                      const v1::MatchTokensRequest& request) const {
    RETURN_IF_ERROR(CheckTokenCount("tokens", request.tokens_size()));
    std::vector<pin::HeldToken> tokens;
    for (const auto& token : request.tokens()) {
      tokens.push_back({token.user_id(), token.credential_id()});
    }
    v1::MatchTokensResponse response;
    ASSIGN_OR_RETURN(*response.mutable_user_id(), browsers_.Match(request.username(), tokens));
    return response;
  }

  absl::StatusOr<v1::PinServiceStartLoginResponse> StartLogin(
      const Caller& /*caller*/, const v1::PinServiceStartLoginRequest& request) const {
    RETURN_IF_ERROR(CheckOn());
    ASSIGN_OR_RETURN(const curvet_pin_mode mode, ModeOf(request.mode()));
    ASSIGN_OR_RETURN(
        const pin::Challenge challenge,
        login_.Start({request.user_id(), request.credential_id(), mode, request.request()}));
    v1::PinServiceStartLoginResponse response;
    response.set_flow_id(Base64Url(challenge.flow_id));
    response.set_reply(challenge.reply);
    return response;
  }

  absl::StatusOr<v1::PinServiceFinishLoginResponse> FinishLogin(
      const Caller& /*caller*/, const v1::PinServiceFinishLoginRequest& request) const {
    RETURN_IF_ERROR(CheckOn());
    ASSIGN_OR_RETURN(const std::string flow_id, DecodeFlowId(request.flow_id()));
    pin::Answer answer{request.proof(), std::nullopt, request.replace(),
                       request.renew_recovery_code()};
    if (request.has_second_factor_token()) {
      answer.second_factor_token = request.second_factor_token();
    }
    ASSIGN_OR_RETURN(const pin::SealedOutcome outcome, login_.Finish(flow_id, answer, ToJson));
    v1::PinServiceFinishLoginResponse response;
    response.set_proof(outcome.proof);
    response.set_sealed_result(outcome.sealed);
    return response;
  }

  absl::StatusOr<v1::RedeemCodeResponse> RedeemCode(const Caller& /*caller*/,
                                                    const v1::RedeemCodeRequest& request) const {
    RETURN_IF_ERROR(CheckOn());
    ASSIGN_OR_RETURN(const pin::Redeemed redeemed,
                     enrollment_.Redeem(request.recovery_code(), request.credential_id()));
    v1::RedeemCodeResponse response;
    if (redeemed.hint.empty()) {
      response.set_invitation(redeemed.invitation);
    } else {
      response.set_hint(redeemed.hint);
    }
    return response;
  }

  v1::Browser::State StateOf(const rows::Browser& browser, int64_t epoch) const {
    if (browser.epoch != epoch) return v1::Browser::STATE_HELD;
    if (browser.stage == rows::Browser::kRecovering) return v1::Browser::STATE_RECOVERING;
    if (rows::IsLocked(browser, settings_)) return v1::Browser::STATE_LOCKED;
    return browser.stage == rows::Browser::kPending ? v1::Browser::STATE_PENDING
                                                    : v1::Browser::STATE_ACTIVE;
  }

  template <class Response>
  absl::StatusOr<Response> Listing(const absl::StatusOr<pin::BrowserList>& list) const {
    RETURN_IF_ERROR(list.status());
    Response response;
    response.set_second_step(list->second_step);
    for (const rows::Browser& browser : list->browsers) {
      v1::Browser& message = *response.add_browsers();
      message.set_id(browser.id);
      message.set_name(browser.name);
      message.set_mode(browser.mode == CURVET_PIN_BALANCED ? v1::PIN_MODE_BALANCED
                                                           : v1::PIN_MODE_EXPERIMENTAL_UNBALANCED);
      message.set_state(StateOf(browser, list->epoch));
      message.set_failed_guesses(static_cast<uint32_t>(browser.failures));
      message.set_has_recovery_code(!browser.code_hash.empty());
      SetTimestamp(message.mutable_create_time(), browser.create_time);
      if (browser.last_login_time != store::kNever) {
        SetTimestamp(message.mutable_last_login_time(), browser.last_login_time);
      }
    }
    return response;
  }

  absl::StatusOr<v1::ListBrowsersResponse> ListBrowsers(
      const Caller& caller, const v1::ListBrowsersRequest& /*request*/) const {
    return Listing<v1::ListBrowsersResponse>(browsers_.ListOwn(caller));
  }

  absl::StatusOr<v1::RevokeBrowserResponse> RevokeBrowser(
      const Caller& caller, const v1::RevokeBrowserRequest& request) const {
    return Done<v1::RevokeBrowserResponse>(browsers_.RevokeOwn(caller, request.browser_id()));
  }

  absl::StatusOr<v1::SetSecondStepResponse> SetSecondStep(
      const Caller& caller, const v1::SetSecondStepRequest& request) const {
    if (request.enabled()) RETURN_IF_ERROR(CheckOn());
    return Done<v1::SetSecondStepResponse>(browsers_.SetSecondStep(caller, request.enabled()));
  }

  absl::StatusOr<v1::InviteUserResponse> InviteUser(const Caller& caller,
                                                    const v1::InviteUserRequest& request) const {
    RETURN_IF_ERROR(CheckOn());
    ASSIGN_OR_RETURN(
        const pin::UserInvitation invited,
        browsers_.InviteUser(caller, request.username(), request.reset(), request.create()));
    v1::InviteUserResponse response;
    response.set_invitation(invited.invitation);
    response.set_user_id(invited.user_id);
    return response;
  }

  absl::StatusOr<v1::ListUserBrowsersResponse> ListUserBrowsers(
      const Caller& /*caller*/, const v1::ListUserBrowsersRequest& request) const {
    return Listing<v1::ListUserBrowsersResponse>(browsers_.ListOfUser(request.username()));
  }

  absl::StatusOr<v1::RevokeUserBrowserResponse> RevokeUserBrowser(
      const Caller& caller, const v1::RevokeUserBrowserRequest& request) const {
    return Done<v1::RevokeUserBrowserResponse>(
        browsers_.RevokeOfUser(caller, request.username(), request.browser_id()));
  }

  absl::StatusOr<v1::ConfirmUserBrowserResponse> ConfirmUserBrowser(
      const Caller& caller, const v1::ConfirmUserBrowserRequest& request) const {
    return Done<v1::ConfirmUserBrowserResponse>(
        browsers_.Confirm(caller, request.username(), request.browser_id()));
  }

  absl::StatusOr<v1::ClearSecondStepResponse> ClearSecondStep(
      const Caller& caller, const v1::ClearSecondStepRequest& request) const {
    return Done<v1::ClearSecondStepResponse>(browsers_.ClearSecondStep(caller, request.username()));
  }

  absl::StatusOr<v1::SetAuthorityResponse> SetAuthority(
      const Caller& caller, const v1::SetAuthorityRequest& request) const {
    return Done<v1::SetAuthorityResponse>(
        enrollment_.SetAuthority(caller, {request.shares().begin(), request.shares().end()}));
  }

  const std::string realm_;
  const PinSettings& settings_;
  pin::Enrollment enrollment_;
  pin::Login login_;
  pin::Browsers browsers_;
};

}  // namespace

void ServePins(Host& host, const pin::Context& context) {
  host.Make<PinService>(context).Register(host);
}

}  // namespace curvet
