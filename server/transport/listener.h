#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "base/ip_address.h"
#include "base/metrics.h"
#include "transport/peers.h"
#include "transport/settings.h"

namespace curvet {

// A listening TCP port that admits at most limits.connections at a time.
class Listener {
 public:
  // Takes ownership of a connected, non-blocking socket.
  using Accept = std::function<void(int fd, const Peer& peer)>;

  // `name` is the port's, such as "grpc", and `address` is HOST:PORT. Refuses an address beyond
  // loopback unless the server has TLS or trusted proxies.
  static absl::StatusOr<std::unique_ptr<Listener>> Bind(const std::string& name,
                                                        const std::string& address,
                                                        const TransportSettings& config,
                                                        Metrics& metrics);
  ~Listener();

  void Start(Accept accept);
  // Completes no more handshakes. Closing the port would reset those that are complete and have not
  // been accepted yet, so call this a moment before Stop.
  void IgnoreNewcomers();
  // New connections are refused from now on, and `accept` is not called again.
  void Stop();

  Peers& peers() { return peers_; }
  int fd() const { return fd_; }
  const IpAddress& host() const { return host_; }
  uint16_t port() const { return port_; }
  std::string address() const { return host_.WithPort(port_); }

 private:
  Listener(const std::string& name, const TransportSettings& limits, Metrics& metrics);

  void Run(const Accept& accept);

  void Warn(std::string_view problem);

  const std::string name_;
  Peers peers_;
  const Metrics::Recorder count_refusal_;
  int fd_ = -1;
  IpAddress host_;
  uint16_t port_ = 0;
  std::thread thread_;
  std::chrono::steady_clock::time_point next_warning_;
};

}  // namespace curvet
