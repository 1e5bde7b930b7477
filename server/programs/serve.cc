#include "programs/serve.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <thread>
#include <vector>

#include "access/admin_token.h"
#include "base/alarms.h"
#include "base/data_dir.h"
#include "base/log.h"
#include "base/processors.h"
#include "curvet/cpu.h"
#include "rpc/dispatcher.h"
#include "store/epoch.h"
#include "transport/certificates.h"
#include "transport/grpc_server.h"
#include "transport/http_routes.h"
#include "transport/http_server.h"
#include "transport/listener.h"

namespace curvet {
namespace {

// Threads inherit the mask, so these reach only the main thread's wait.
sigset_t BlockSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

// Waits for up to a second; SIGHUP only cuts the wait short.
bool AwaitStop(const sigset_t& signals) {
  constexpr timespec kSecond = {1, 0};
  int number = sigtimedwait(&signals, nullptr, &kSecond);
  return number == SIGINT || number == SIGTERM;
}

std::string LocalUrl(const Listener& grpc, bool tls) {
  std::string address =
      grpc.host().IsUnspecified() ? "127.0.0.1:" + std::to_string(grpc.port()) : grpc.address();
  return (tls ? "grpcs://" : "grpc://") + address;
}

void UpdateReadiness(std::atomic<bool>& ready, const absl::Status& status) {
  if (ready.exchange(status.ok()) == status.ok()) return;
  status.ok() ? LogInfo("ready again") : LogError("not ready", {{"error", status.ToString()}});
}

// Serves the connections that are open until their clients have left, or the time is up.
void Drain(const std::vector<Listener*>& ports, std::chrono::seconds time) {
  using namespace std::chrono_literals;
  const auto end = std::chrono::steady_clock::now() + time;
  const auto pause = [&] {
    std::this_thread::sleep_for(std::min<std::chrono::milliseconds>(50ms, time));
  };
  for (Listener* port : ports) port->IgnoreNewcomers();
  pause();
  for (Listener* port : ports) port->Stop();
  const auto is_empty = [](Listener* port) { return port->peers().IsEmpty(); };
  while (std::chrono::steady_clock::now() < end && !std::ranges::all_of(ports, is_empty)) pause();
}

// Some work cannot be interrupted, such as an import's scrypt. All that was acknowledged is on
// disk.
template <int kStatus>
void ExitWithin(std::chrono::seconds time) {
  std::signal(SIGALRM, [](int) { _exit(kStatus); });
  alarm(time.count());
}

}  // namespace

absl::Status Serve(const TransportSettings& settings, const store::Config& config,
                   std::span<const std::unique_ptr<Module>> modules) {
  sigset_t signals = BlockSignals();

  Metrics metrics;
  metrics.Gauge("curvet_build_info", "The program's version and the core's back end.",
                {{"version", CURVET_VERSION},
                 {"cpu", curvet_cpu_features() == CURVET_CPU_PORTABLE ? "portable" : "tuned"}})(1);

  // Whatever the settings can get wrong comes first, so that a failed start writes nothing.
  std::unique_ptr<Certificates> certificates;
  if (settings.has_tls) {
    ASSIGN_OR_RETURN(certificates, Certificates::Load(settings.tls, metrics));
  }
  ASSIGN_OR_RETURN(auto grpc_port, Listener::Bind("grpc", settings.grpc_listen, settings, metrics));
  ASSIGN_OR_RETURN(auto http_port, Listener::Bind("http", settings.http_listen, settings, metrics));
  ASSIGN_OR_RETURN(auto metrics_port,
                   Listener::Bind("metrics", settings.metrics_listen, settings, metrics));
  std::unique_ptr<Listener> public_port;
  if (!settings.public_listen.empty()) {
    ASSIGN_OR_RETURN(public_port,
                     Listener::Bind("public", settings.public_listen, settings, metrics));
  }

  for (const auto& module : modules) RETURN_IF_ERROR(module->CheckCanServe(config));

  ASSIGN_OR_RETURN(const std::unique_ptr<store::Store> store, OpenDeployment(config));
  store::WarnOfPlainKey(config, config);
  Host host(*store, settings, metrics);
  for (const auto& module : modules) RETURN_IF_ERROR(module->Install(host));
  ASSIGN_OR_RETURN(std::unique_ptr<Dispatcher> dispatcher,
                   Dispatcher::Create(host, settings, metrics));
  host.Start();

  std::atomic<bool> ready = true;
  ASSIGN_OR_RETURN(auto grpc,
                   GrpcServer::Start(*grpc_port, *dispatcher, certificates.get(), ready, settings));
  std::vector<Listener*> call_ports = {grpc_port.get()};
  std::vector<std::unique_ptr<HttpServer>> http;
  const auto serve_http = [&](Listener& port, bool is_public) {
    call_ports.push_back(&port);
    http.push_back(HttpServer::Start(
        port, settings,
        {.handler = ApiRoutes(*dispatcher, ready, settings),
         .certificates = certificates.get(),
         .require_client_certificate = !is_public && !settings.tls.client_ca_file.empty(),
         .threads = IoThreadCount(),
         .is_public = is_public}));
  };
  serve_http(*http_port, /*is_public=*/false);
  if (public_port) serve_http(*public_port, /*is_public=*/true);
  auto monitoring = HttpServer::Start(*metrics_port, settings,
                                      {.handler = MetricsRoutes(metrics, ready),
                                       .certificates = certificates.get(),
                                       .require_client_certificate = false,
                                       .threads = 1});

  AddressFile address_file(config.data_dir, LocalUrl(*grpc_port, certificates != nullptr));
  if (!address_file.published())
    LogWarning("cannot write the address file; the CLI needs --server");
  LogInfo("serving", {{"version", CURVET_VERSION}, {"data_dir", config.data_dir}});
  nlohmann::json addresses = {{"grpc", grpc_port->address()},
                              {"http", http_port->address()},
                              {"metrics", metrics_port->address()}};
  if (public_port) addresses["public"] = public_port->address();
  std::puts(addresses.dump().c_str());
  std::fflush(stdout);

  Metrics::Recorder record_ready = metrics.Gauge("curvet_ready", "1 while the server is ready.");
  std::map<Alarm, Metrics::Recorder> alarms;
  for (const Alarm alarm : kAlarms) {
    alarms[alarm] = metrics.Gauge("curvet_alarm", "1 for an hour after an alarm is raised.",
                                  {{"alarm", NameOf(alarm)}});
  }
  absl::Status health;
  do {
    if (certificates) certificates->Reload();
    host.Measure();
    health = host.CheckReady();
    UpdateReadiness(ready, health);
    record_ready(ready ? 1 : 0);
    for (const auto& [alarm, record] : alarms) record(IsRaised(alarm) ? 1 : 0);
  } while (health != store::Outdated() && !AwaitStop(signals));

  LogInfo("stopping");
  ready = false;
  const bool outdated = health == store::Outdated();
  for (const auto& server : http) server->Drain();
  Drain(call_ports, settings.drain_time);
  // A failed exit is the one signal on which systemd, Compose and Kubernetes all start it again.
  (outdated ? ExitWithin<1> : ExitWithin<0>)(settings.stop_timeout + std::chrono::seconds(2));
  dispatcher->GiveUpAt(std::chrono::steady_clock::now() + settings.stop_timeout);
  for (const auto& server : http) server->BeginStop(settings.stop_timeout);
  grpc->Stop(settings.stop_timeout);
  for (const auto& server : http) server->AwaitStop();
  dispatcher->Stop();
  return outdated ? health : absl::OkStatus();
}

}  // namespace curvet
