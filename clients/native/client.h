#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "clients/native/target.h"

namespace google::protobuf {
class Message;
}
namespace curvet::v1 {
class LoginResponse;
}
namespace grpc {
class Channel;
}

namespace curvet::native {

// Calls a server by gRPC. It looks for the address and the token only when a call needs them.
// Any thread may use it.
class Client {
 public:
  using Options = native::Options;

  explicit Client(Options options) : options_(std::move(options)) {}

  const Options& options() const { return options_; }

  // `method` is "KeyService/GetKey" or the like. An anonymous method is sent no token.
  // `login_token`, if given, is sent in place of the token that the options name.
  // Throws Failure, with the server's reason, or with UNAVAILABLE or TIMEOUT.
  template <class Response>
  Response Call(const std::string& method, const google::protobuf::Message& request,
                const std::string& login_token = "") {
    Response response;
    Call(response, method, request, login_token);
    return response;
  }

  // A new token for the options' role. `Call` gets and renews one by itself.
  v1::LoginResponse LogIn();

 private:
  void Call(google::protobuf::Message& response, const std::string& method,
            const google::protobuf::Message& request, const std::string& login_token);
  void Send(google::protobuf::Message& response, const std::string& method,
            const google::protobuf::Message& request, const std::string& token);
  void Connect();

  const Options options_;
  std::mutex mutex_;
  Target target_;
  std::shared_ptr<grpc::Channel> channel_;
  std::optional<std::string> token_;
};

}  // namespace curvet::native
