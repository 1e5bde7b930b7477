// Load from gRPC's own C++ library, on one connection. A call that fails throws.
#pragma once

#include <grpcpp/generic/generic_stub.h>

#include <span>
#include <string>
#include <vector>

#include "bench/scale/server.h"

namespace curvet::bench {

// Requests and replies are encoded messages, and `method` is such as "SigningService/Sign".
class Client {
 public:
  explicit Client(const Server& server);

  // A call for each request. A new one starts as soon as fewer than `in_flight` are open.
  std::vector<std::string> Call(const std::string& method, std::span<const std::string> requests,
                                size_t in_flight);
  // The same on one stream, with a write for each request.
  std::vector<std::string> Stream(const std::string& method, std::span<const std::string> requests,
                                  size_t in_flight);

 private:
  void* Next();

  const std::string authorization_;
  grpc::GenericStub stub_;
  grpc::CompletionQueue queue_;
};

}  // namespace curvet::bench
