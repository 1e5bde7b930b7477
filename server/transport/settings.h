#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "rpc/settings.h"

namespace curvet {

struct TlsConfig {
  std::string cert_file;  // empty: no TLS
  std::string key_file;
  std::string client_ca_file;  // set: clients must show a certificate that it signed
};

// The ports, which also hold to the dispatcher's limits on size.
struct TransportSettings : RpcSettings {
  std::string grpc_listen = "127.0.0.1:9767";
  std::string http_listen = "127.0.0.1:9768";
  std::string public_listen;  // empty: there is no such port
  std::string metrics_listen = "127.0.0.1:9769";
  TlsConfig tls;
  std::vector<std::string> cors_origins;
  uint32_t connections = 10'000;  // on each port
  uint32_t streams_per_connection = 256;
  uint32_t header_bytes = 16 << 10;
  std::chrono::seconds header_timeout{10};
  std::chrono::seconds body_timeout{30};
  std::chrono::seconds idle_timeout{120};
  std::chrono::seconds connection_age{300};
  std::chrono::seconds drain_time{1};
  std::chrono::seconds stop_timeout{10};

  Settings Bind();
  // Refuses values that do not go together, and sets `has_tls`.
  absl::Status Finish();
  // Lowers `connections`, if full ports would leave too few descriptors for the database.
  void FitConnections(uint64_t descriptors);
};

}  // namespace curvet
