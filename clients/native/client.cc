#include "clients/native/client.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "absl/strings/str_replace.h"
#include "base/grpc_log.h"
#include "clients/native/failure.h"
#include "clients/native/workload.h"
#include "curvet/v1/options.pb.h"
#include "curvet/v1/workload.pb.h"
#include "google/rpc/status.pb.h"

namespace curvet::native {
namespace {

namespace pb = google::protobuf;

std::string PermissionOf(const std::string& method) {
  const pb::MethodDescriptor* declared = pb::DescriptorPool::generated_pool()->FindMethodByName(
      "curvet.v1." + absl::StrReplaceAll(method, {{"/", "."}}));
  return declared ? declared->options().GetExtension(v1::permission) : "anonymous";
}

Failure FailureOf(const grpc::Status& status, const std::string& address) {
  google::rpc::Status details;
  google::rpc::ErrorInfo info;
  google::rpc::RetryInfo retry;
  std::string message = status.error_message();
  if (!details.ParseFromString(status.error_details())) details.Clear();
  for (const pb::Any& detail : details.details()) {
    if (detail.Is<google::rpc::ErrorInfo>() && !detail.UnpackTo(&info)) info.Clear();
    if (detail.Is<google::rpc::RetryInfo>() && detail.UnpackTo(&retry)) {
      message += "; try again in " + std::to_string(retry.retry_delay().seconds()) + " s";
    }
  }
  if (info.reason() == "ACCOUNT_TOKEN_REQUIRED") message += kAccountTokenHint;
  if (!info.reason().empty()) return Failure(message, info.reason());
  switch (status.error_code()) {
    case grpc::StatusCode::UNAVAILABLE:
      return Failure("cannot reach " + address +
                         "; is it the gRPC port, and do the TLS options match? " + message,
                     "UNAVAILABLE");
    case grpc::StatusCode::DEADLINE_EXCEEDED:
      return Failure(address + " did not answer within --timeout", "TIMEOUT");
    default:
      return Failure(message,
                     absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code())));
  }
}

}  // namespace

void Client::Connect() {
  const std::lock_guard lock(mutex_);
  if (channel_) return;
  target_ = FindServer(options_);
  DivertGrpcLog([](std::string_view, bool) {});  // What matters comes back in the status.
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(64 << 20);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  if (target_.is_loopback) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!options_.server_name.empty()) arguments.SetSslTargetNameOverride(options_.server_name);
  channel_ = grpc::CreateCustomChannel(
      "dns:///" + target_.address,
      target_.tls ? grpc::SslCredentials({PemOf(options_.ca_file), PemOf(options_.key_file),
                                          PemOf(options_.cert_file)})
                  : grpc::InsecureChannelCredentials(),
      arguments);
}

v1::LoginResponse Client::LogIn() {
  if (!IsWorkload(options_)) {
    throw Failure("give --role and --jwt-file, or set CURVET_ROLE and CURVET_JWT_FILE",
                  "BAD_USAGE");
  }
  Connect();
  v1::LoginRequest request;
  request.set_role(options_.role);
  request.set_jwt(ReadJwt(options_, target_.tls || target_.is_loopback));
  v1::LoginResponse response;
  Send(response, "WorkloadService/Login", request, "");
  return response;
}

void Client::Call(pb::Message& response, const std::string& method, const pb::Message& request,
                  const std::string& login_token) {
  Connect();
  const auto send = [&](const std::string& token) { Send(response, method, request, token); };
  const std::string permission = PermissionOf(method);
  if (!login_token.empty() || permission == "anonymous") return send(login_token);
  // Only a user's token has an account's permissions.
  if (IsWorkload(options_) && !permission.starts_with("account")) {
    const auto log_in = [&] {
      const v1::LoginResponse login = LogIn();
      return WorkloadToken{login.secret(), std::chrono::seconds(login.lifetime().seconds())};
    };
    return CallAsWorkload(options_, target_.address, log_in, send);
  }
  if (const std::lock_guard lock(mutex_); !token_)
    token_ = FindToken(options_, target_, permission);
  send(*token_);
}

void Client::Send(pb::Message& response, const std::string& method, const pb::Message& request,
                  const std::string& token) {
  grpc::ClientContext context;
  if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
  // gRPC connects again only while a thread waits for it, and a call that fails at once does not.
  if (channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_TRANSIENT_FAILURE)
    channel_->WaitForConnected(gpr_time_from_millis(200, GPR_TIMESPAN));
  context.set_deadline(std::chrono::system_clock::now() +
                       std::chrono::seconds(options_.timeout_seconds));

  grpc::CompletionQueue queue;
  grpc::Status status;
  std::string path = "/curvet.v1." + method;
  auto call = grpc::TemplatedGenericStub<pb::Message, pb::Message>(channel_).PrepareUnaryCall(
      &context, path, request, &queue);
  call->StartCall();
  call->Finish(&response, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  if (status.ok()) return;
  Failure failure = FailureOf(status, target_.address);
  // gRPC cancels a call that reaches a server just as it stops.
  failure.transient = status.error_code() == grpc::StatusCode::CANCELLED ||
                      status.error_code() == grpc::StatusCode::UNAVAILABLE ||
                      status.error_code() == grpc::StatusCode::DEADLINE_EXCEEDED ||
                      status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED;
  failure.unauthenticated = status.error_code() == grpc::StatusCode::UNAUTHENTICATED;
  throw Failure(failure);
}

}  // namespace curvet::native
