#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "base/ip_address.h"
#include "transport/settings.h"

namespace curvet {

struct Peer {
  IpAddress address;
  uint16_t port = 0;

  auto operator<=>(const Peer&) const = default;
};

// Who holds a port's connections. Any thread may use it.
class Peers {
 public:
  explicit Peers(const TransportSettings& limits) : limits_(limits) {}

  // Counts a new connection, or returns false if there is no room. On a full port the site that
  // holds most loses its oldest idle connection. A trusted proxy loses none.
  bool Admit(int fd, const Peer& peer);
  bool IsEmpty();

  // The peer's connection is not idle while this lives.
  class Busy {
   public:
    Busy(Peers& peers, const Peer& peer);
    Busy(const Busy&) = delete;
    ~Busy();

   private:
    Peers& peers_;
    std::multiset<Peer>::iterator entry_;
  };

  // While this lives, what is written to the peer waits, and then leaves in as few packets as it
  // can. It does nothing if that would mean waiting itself.
  class Cork {
   public:
    Cork(Peers& peers, const Peer& peer);
    Cork(const Cork&) = delete;
    ~Cork();

   private:
    int socket_ = -1;
  };

 private:
  struct Held {
    Peer peer;
    ino_t inode;
    uint64_t serial;
  };

  void Forget(int fd);
  void ForgetClosed();
  bool MakeRoomFor(const IpAddress& newcomer);
  int CopyOf(int fd) const;
  void Close(int fd);

  const TransportSettings& limits_;
  std::mutex mutex_;
  // gRPC does not say when it closes a socket, but the descriptor then stops naming that inode.
  std::unordered_map<int, Held> held_;
  std::map<Peer, int> by_peer_;
  std::map<IpAddress, std::map<uint64_t, int>> by_site_;  // the oldest first; without proxies
  uint64_t serial_ = 0;
  std::chrono::steady_clock::time_point next_recount_;

  std::mutex busy_mutex_;  // apart, so that calls do not wait for a recount
  std::multiset<Peer> busy_;
};

}  // namespace curvet
