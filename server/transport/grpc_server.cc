#include "transport/grpc_server.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <future>

#include "absl/synchronization/mutex.h"
#include "base/grpc_log.h"
#include "base/log.h"
#include "base/processors.h"
#include "rpc/dispatcher.h"
#include "transport/certificates.h"
#include "transport/grpc_loop.h"
#include "transport/listener.h"

#if GRPC_CPP_VERSION_MINOR >= 64
#include <grpc/credentials.h>
#endif

namespace curvet {
namespace {

using namespace std::chrono_literals;

// gRPC logs each failed handshake as an error, which anyone could flood the log with.
void LogForGrpc(std::string_view line, bool is_fatal) {
  Log(is_fatal ? LogLevel::kError : LogLevel::kDebug, "gRPC says", {{"text", line}});
}

// gRPC's own file watcher drops the working certificate when it reads a pair that does not match,
// so each handshake asks Certificates instead.
class ReloadingCredentials final : public grpc::ServerCredentials {
 public:
#if GRPC_CPP_VERSION_MINOR >= 64
  explicit ReloadingCredentials(const Certificates& certificates)
      : ServerCredentials(nullptr), certificates_(certificates) {}
#else
  explicit ReloadingCredentials(const Certificates& certificates) : certificates_(certificates) {}
#endif

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    auto client_certificate = certificates_.Current()->files.client_ca.empty()
                                  ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                  : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(client_certificate, Fetch,
                                                                        this));
    int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // Runs at start, and then on the listener's one thread.
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* user_data, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<ReloadingCredentials*>(user_data);
    std::shared_ptr<const TlsIdentity> current = self.certificates_.Current();
    if (current == self.in_use_) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const TlsFiles& files = current->files;
    grpc_ssl_pem_key_cert_pair pair = {files.key.c_str(), files.chain.c_str()};
    // gRPC insists on roots here, even when it asks for no client certificate and never uses them.
    const std::string& roots = files.client_ca.empty() ? files.chain : files.client_ca;
    *config = grpc_ssl_server_certificate_config_create(roots.c_str(), &pair, 1);
    self.in_use_ = current;
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Certificates& certificates_;
  std::shared_ptr<const TlsIdentity> in_use_;
};

void Configure(grpc::ServerBuilder& builder, const TransportSettings& limits) {
  auto set = [&](const char* name, int64_t value) {
    builder.AddChannelArgument(name, static_cast<int>(std::min<int64_t>(value, INT32_MAX - 1)));
  };
  auto milliseconds = [](std::chrono::milliseconds duration) { return duration.count(); };
  set(GRPC_ARG_MAX_CONCURRENT_STREAMS, limits.streams_per_connection);
  set(GRPC_ARG_MAX_METADATA_SIZE, limits.header_bytes);
  set(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, milliseconds(limits.header_timeout));
  set(GRPC_ARG_MAX_CONNECTION_IDLE_MS, milliseconds(limits.idle_timeout));
  // Open calls then have all the time that they need, which is the default.
  if (limits.connection_age != kForEver)
    set(GRPC_ARG_MAX_CONNECTION_AGE_MS, milliseconds(limits.connection_age));
  // Every call would pay for these. No reply is compressed, and the dispatcher checks deadlines.
  set(GRPC_ARG_ENABLE_CHANNELZ, 0);
  set(GRPC_ARG_ENABLE_PER_MESSAGE_COMPRESSION, 0);
  set(GRPC_ARG_ENABLE_DEADLINE_CHECKS, 0);
  // Clients behind a NAT ping to stay connected; the default would hang up on them.
  set(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  set(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, milliseconds(5s));
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.request_bytes));
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(limits.buffered_bytes));
  // gRPC would inflate a message of any size, so the dispatcher does that.
  set(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
}

class Server final : public GrpcServer {
 public:
  Server(Listener& listener, Dispatcher& dispatcher, const std::atomic<bool>& ready,
         const TransportSettings& limits)
      : listener_(listener), shared_{dispatcher, ready, limits, listener.peers()} {}
  ~Server() override { Stop(0s); }

  absl::Status Start(const Certificates* certificates) {
    credentials_ = certificates ? std::make_shared<ReloadingCredentials>(*certificates)
                                : grpc::InsecureServerCredentials();
    grpc::ServerBuilder builder;
    Configure(builder, shared_.limits);
    builder.RegisterAsyncGenericService(&shared_.service);
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials_);
    while (loops_.size() < IoThreadCount())
      loops_.emplace_back(shared_, builder.AddCompletionQueue());
    server_ = builder.BuildAndStart();
    if (!server_) return absl::InternalError("gRPC did not start; --log-level debug says why");

    for (GrpcLoop& loop : loops_) loop.Start();
    listener_.Start([this](int fd, const Peer& /*peer*/) {
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
      connection.listener_fd = listener_.fd();
      connection.fd = fd;
      acceptor_->HandleNewConnection(&connection);
    });
    return absl::OkStatus();
  }

  void Stop(std::chrono::seconds grace) override {
    if (!server_ || shared_.stopping.exchange(true)) return;
    listener_.Stop();
    const auto shutdown = std::async(std::launch::async | std::launch::deferred,
                                     [&] { server_->Shutdown(After(grace)); });
    for (GrpcLoop& loop : loops_) loop.Join();
    // Every call has been answered. gRPC would now wait for each client to answer a ping, which an
    // idle one does only every 5 s, and a silent one never.
    if (shutdown.wait_for(250ms) == std::future_status::timeout) {
      grpc_server_cancel_all_calls(server_->c_server());
    }
    shutdown.wait();
    for (GrpcLoop& loop : loops_) loop.Close();
  }

 private:
  Listener& listener_;
  GrpcShared shared_;
  std::list<GrpcLoop> loops_;
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(Listener& listener,
                                                              Dispatcher& dispatcher,
                                                              const Certificates* certificates,
                                                              const std::atomic<bool>& ready,
                                                              const TransportSettings& limits) {
  DivertGrpcLog(LogForGrpc);
  // Debian builds Abseil with this debugging aid on, and each of gRPC's locks pays for it.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  auto server = std::make_unique<Server>(listener, dispatcher, ready, limits);
  RETURN_IF_ERROR(server->Start(certificates));
  return server;
}

}  // namespace curvet
