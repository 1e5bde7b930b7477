#include "transport/listener.h"

#include <linux/filter.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "absl/strings/numbers.h"
#include "base/log.h"

namespace curvet {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void Enable(int fd, int level, int option) {
  int on = 1;
  setsockopt(fd, level, option, &on, sizeof on);
}

}  // namespace

Listener::Listener(const std::string& name, const TransportSettings& limits, Metrics& metrics)
    : name_(name),
      peers_(limits),
      count_refusal_(metrics.Counter("curvet_refused_connections_total",
                                     "Connections closed because the port had too many.",
                                     {{"port", name}})) {}

Listener::~Listener() {
  Stop();
  if (fd_ >= 0) close(fd_);
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::Bind(const std::string& name,
                                                         const std::string& address,
                                                         const TransportSettings& config,
                                                         Metrics& metrics) {
  auto fault = [&](const std::string& problem) {
    return absl::InvalidArgumentError(name + "_listen " + address + ": " + problem);
  };
  size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > UINT16_MAX) {
    return fault("expected HOST:PORT, such as 127.0.0.1:9767");
  }
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found)) {
    return fault(gai_strerror(error));
  }
  std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);

  std::unique_ptr<Listener> listener(new Listener(name, config, metrics));
  listener->host_ = IpAddress::Of(*found->ai_addr);
  if (!listener->host_.IsLoopback() && !config.has_tls && config.trusted_proxies.empty()) {
    return fault(
        "an address beyond loopback needs TLS. Set --tls-cert-file and --tls-key-file, or name "
        "the proxies that end TLS with --trusted-proxies");
  }

  int fd = listener->fd_ = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return fault(std::generic_category().message(errno));
  Enable(fd, SOL_SOCKET, SO_REUSEADDR);
  Enable(fd, IPPROTO_TCP, TCP_NODELAY);  // Accepted sockets inherit it.
  sockaddr_in6 bound{};                  // The port is at the same offset for IPv4.
  socklen_t size = sizeof bound;
  if (bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0 ||
      getsockname(fd, reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    if (errno != EADDRINUSE) return fault(std::generic_category().message(errno));
    return fault("the address is already in use. Stop the server that has it, or give --" + name +
                 "-listen another port; port 0 picks a free one");
  }
  listener->port_ = ntohs(bound.sin6_port);
  return listener;
}

void Listener::Start(Accept accept) {
  thread_ = std::thread([this, accept = std::move(accept)] { Run(accept); });
}

void Listener::IgnoreNewcomers() {
  constexpr uint32_t kFlagsOffset = 13;  // in the TCP header, where a socket's filter starts
  sock_filter drop_syn[] = {BPF_STMT(BPF_LD | BPF_B | BPF_ABS, kFlagsOffset),
                            BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, TH_SYN, 0, 1),
                            BPF_STMT(BPF_RET | BPF_K, 0), BPF_STMT(BPF_RET | BPF_K, UINT32_MAX)};
  const sock_fprog filter = {std::size(drop_syn), drop_syn};
  setsockopt(fd_, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
}

void Listener::Stop() {
  if (!thread_.joinable()) return;
  shutdown(fd_, SHUT_RDWR);  // accept() then fails with EINVAL.
  thread_.join();
}

void Listener::Run(const Accept& accept) {
  while (true) {
    sockaddr_in6 storage{};  // The port is at the same offset for IPv4.
    auto& address = reinterpret_cast<sockaddr&>(storage);
    socklen_t size = sizeof storage;
    int fd = accept4(fd_, &address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    const Peer peer{IpAddress::Of(address), ntohs(storage.sin6_port)};
    if (fd < 0) {
      if (errno == EINVAL) return;
      if (errno == EINTR || errno == ECONNABORTED) continue;
      Warn(std::generic_category().message(errno));
      std::this_thread::sleep_for(100ms);
    } else if (peers_.Admit(fd, peer)) {
      accept(fd, peer);
    } else {
      count_refusal_(1);
      Warn("the port is at limits.connections");
      close(fd);
    }
  }
}

void Listener::Warn(std::string_view problem) {
  if (Clock::now() < next_warning_) return;
  next_warning_ = Clock::now() + 10s;
  LogWarning("cannot accept connections", {{"port", name_}, {"error", problem}});
}

}  // namespace curvet
