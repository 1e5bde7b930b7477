#include "transport/settings.h"

#include "absl/strings/ascii.h"
#include "base/log.h"

namespace curvet {
namespace {

// Brings an origin to the form in which browsers send it.
absl::Status CleanOrigin(std::string& item) {
  absl::AsciiStrToLower(&item);
  if (item.ends_with('/')) item.pop_back();
  if (item.starts_with("https:") && item.ends_with(":443")) item.resize(item.size() - 4);
  if (item.starts_with("http:") && item.ends_with(":80")) item.resize(item.size() - 3);
  size_t scheme_end = item.find("://");
  if (scheme_end != std::string::npos && scheme_end + 3 < item.size() &&
      item.find_first_of("/*?#@ \t\r\n", scheme_end + 3) == std::string::npos) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("takes exact origins such as https://example.com, not " + item);
}

}  // namespace

Settings TransportSettings::Bind() {
  const Settings own = {
      setting::Text("grpc_listen", grpc_listen, "HOST:PORT for gRPC; port 0 picks a free one"),
      setting::Text("http_listen", http_listen, "HOST:PORT for Connect, gRPC-Web and the JWKS"),
      setting::Text("public_listen", public_listen, "HOST:PORT for only what needs no API token"),
      setting::Text("metrics_listen", metrics_listen, "HOST:PORT for /metrics"),
      setting::List("cors_origins", cors_origins, "Origins of the pages that may call",
                    CleanOrigin),
      setting::Path("tls.cert_file", tls.cert_file, "The server's certificate chain, in PEM"),
      setting::Path("tls.key_file", tls.key_file, "Its private key, in PEM"),
      setting::Path("tls.client_ca_file", tls.client_ca_file,
                    "Require client certificates from it"),
      setting::Number("limits.connections", connections, "Connections on each port"),
      setting::Number("limits.streams_per_connection", streams_per_connection,
                      "Calls at once on a gRPC connection"),
      setting::Number("limits.header_bytes", header_bytes, "A request's headers", 1024),
      setting::Duration("limits.header_timeout", header_timeout, "For a handshake, or headers"),
      setting::Duration("limits.body_timeout", body_timeout, "For a body, either way"),
      setting::Duration("limits.idle_timeout", idle_timeout, "Between requests"),
      setting::DurationOr("limits.connection_age", connection_age,
                          "Until a client is asked to connect again", "never", kForEver),
      setting::DurationOr("limits.drain_time", drain_time, "For clients to leave before a stop",
                          "0", std::chrono::seconds(0)),
      setting::Duration("limits.stop_timeout", stop_timeout, "For calls to finish at a stop"),
  };
  return own + RpcSettings::Bind();
}

void TransportSettings::FitConnections(uint64_t descriptors) {
  constexpr uint64_t kForOtherUses = 512;
  const uint64_t ports = public_listen.empty() ? 3 : 4;
  const uint64_t fits = (descriptors - std::min(kForOtherUses, descriptors / 2)) / ports;
  if (fits >= connections) return;
  connections = std::max<uint64_t>(fits, 1);
  LogWarning("lowered limits.connections to fit the limit on open files",
             {{"connections", std::to_string(connections)}, {"remedy", "raise `ulimit -Hn`"}});
}

absl::Status TransportSettings::Finish() {
  has_tls = !tls.cert_file.empty();
  if (has_tls == tls.key_file.empty()) {
    return absl::InvalidArgumentError("tls.cert_file and tls.key_file go together");
  }
  if (!has_tls && !tls.client_ca_file.empty()) {
    return absl::InvalidArgumentError("tls.client_ca_file needs tls.cert_file and tls.key_file");
  }
  if (buffered_bytes < request_bytes) {
    return absl::InvalidArgumentError("limits.buffered_bytes is less than limits.request_bytes");
  }
  return absl::OkStatus();
}

}  // namespace curvet
