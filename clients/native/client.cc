#include "clients/native/client.h"

#include <arpa/inet.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_replace.h"
#include "base/data_dir.h"
#include "base/grpc_log.h"
#include "base/text.h"
#include "clients/native/failure.h"
#include "clients/native/input.h"
#include "curvet/v1/options.pb.h"
#include "google/rpc/status.pb.h"

namespace curvet::native {
namespace {

namespace pb = google::protobuf;

constexpr const char* kAccountTokenHint =
    "; log in with --account-token-file FILE, and give that file as --token-file";

bool IsLoopback(const std::string& address) {
  std::string host = address.substr(0, address.rfind(':'));
  in_addr v4{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &v4) == 1 && host.starts_with("127."));
}

std::string PermissionOf(const std::string& method) {
  const pb::MethodDescriptor* declared = pb::DescriptorPool::generated_pool()->FindMethodByName(
      "curvet.v1." + absl::StrReplaceAll(method, {{"/", "."}}));
  return declared ? declared->options().GetExtension(v1::permission) : "anonymous";
}

std::string PemOf(const std::string& path) {
  return path.empty() ? "" : OrThrow(ReadPemFile(path));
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

std::string Client::DataDir() const {
  return options_.data_dir.empty() ? DefaultDataDir() : options_.data_dir;
}

void Client::Connect() {
  std::string url = options_.server;
  if (url.empty()) {
    absl::StatusOr<std::string> local = AddressFile::Read(DataDir());
    if (!local.ok()) {
      throw Failure(
          std::string(local.status().message()) + "; start curvetd, or give --data-dir or --server",
          "UNAVAILABLE");
    }
    url = *local;
  }
  size_t scheme_end = url.find("://");
  bool has_scheme = scheme_end != std::string::npos;
  if (has_scheme && !url.starts_with("grpc://") && !url.starts_with("grpcs://")) {
    throw Failure("--server takes the gRPC port: HOST:PORT, grpcs://HOST:PORT or grpc://HOST:PORT");
  }
  address_ = url.substr(has_scheme ? scheme_end + 3 : 0);
  if (options_.cert_file.empty() != options_.key_file.empty()) {
    throw Failure("--client-cert-file and --client-key-file go together");
  }
  bool has_tls_options = !(options_.ca_file + options_.cert_file + options_.server_name).empty();
  bool tls = has_scheme ? url.starts_with("grpcs") : has_tls_options || !IsLoopback(address_);

  DivertGrpcLog([](std::string_view, bool) {});  // What matters comes back in the status.
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(64 << 20);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  if (IsLoopback(address_)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!options_.server_name.empty()) arguments.SetSslTargetNameOverride(options_.server_name);
  channel_ = grpc::CreateCustomChannel(
      "dns:///" + address_,
      tls ? grpc::SslCredentials(
                {PemOf(options_.ca_file), PemOf(options_.key_file), PemOf(options_.cert_file)})
          : grpc::InsecureChannelCredentials(),
      arguments);
}

std::string Client::FindToken(const std::string& permission) const {
  if (!options_.token_file.empty()) return ReadToken(options_.token_file);
  if (const char* token = std::getenv("CURVET_TOKEN"); token && *token) {
    return ParseToken(token, "CURVET_TOKEN");
  }
  if (permission == "account.fresh") {
    throw Failure(std::string("this needs the account token") + kAccountTokenHint, "TOKEN_MISSING");
  }
  if (permission == "account") {
    throw Failure(
        "this needs the token from `curvet login`: give --token-file, or set CURVET_TOKEN",
        "TOKEN_MISSING");
  }
  // The admin token goes to no server but its own. A replica's directory may have none.
  const std::string path = DataDir() + "/admin-token";
  std::error_code error;
  if (!AddressFile::Read(DataDir()).value_or("").ends_with("://" + address_) ||
      !std::filesystem::exists(path, error)) {
    throw Failure("this needs a token: give --token-file, or set CURVET_TOKEN", "TOKEN_MISSING");
  }
  return ReadToken(path);
}

void Client::Call(pb::Message& response, const std::string& method, const pb::Message& request,
                  const std::string& login_token) {
  grpc::ClientContext context;
  {
    std::lock_guard lock(mutex_);
    if (!channel_) Connect();
    if (!login_token.empty()) {
      context.AddMetadata("authorization", "Bearer " + login_token);
    } else if (const std::string permission = PermissionOf(method); permission != "anonymous") {
      if (!token_) token_ = FindToken(permission);
      context.AddMetadata("authorization", "Bearer " + *token_);
    }
  }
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
  Failure failure = FailureOf(status, address_);
  failure.transient = status.error_code() == grpc::StatusCode::UNAVAILABLE ||
                      status.error_code() == grpc::StatusCode::DEADLINE_EXCEEDED ||
                      status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED;
  throw Failure(failure);
}

}  // namespace curvet::native
