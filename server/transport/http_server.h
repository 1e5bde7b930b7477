#pragma once

#include <chrono>
#include <memory>

#include "transport/http.h"
#include "transport/settings.h"

namespace curvet {

class Certificates;
class Listener;

// HTTP/1.1 on one port: framing, TLS, timeouts and size limits.
class HttpServer {
 public:
  struct Options {
    HttpHandler handler;
    const Certificates* certificates;  // null without TLS
    bool require_client_certificate;
    size_t threads;
    bool is_public = false;
  };

  // `listener`, `limits` and the certificates must outlive the server.
  static std::unique_ptr<HttpServer> Start(Listener& listener, const TransportSettings& limits,
                                           Options options);
  virtual ~HttpServer() = default;

  // From now on, each reply is the last on its connection.
  virtual void Drain() = 0;
  // Closes idle connections at once, and gives the others `grace` to send and receive.
  virtual void BeginStop(std::chrono::seconds grace) = 0;
  // Returns when every exchange has been answered.
  virtual void AwaitStop() = 0;
};

}  // namespace curvet
