#include "transport/peers.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace curvet {
namespace {

ino_t InodeOf(int fd) {
  struct stat info{};
  return fstat(fd, &info) == 0 && S_ISSOCK(info.st_mode) ? info.st_ino : 0;
}

void SetCork(int fd, int is_on) { setsockopt(fd, IPPROTO_TCP, TCP_CORK, &is_on, sizeof is_on); }

}  // namespace

Peers::Busy::Busy(Peers& peers, const Peer& peer) : peers_(peers) {
  std::lock_guard lock(peers_.busy_mutex_);
  entry_ = peers_.busy_.insert(peer);
}

Peers::Busy::~Busy() {
  std::lock_guard lock(peers_.busy_mutex_);
  peers_.busy_.erase(entry_);
}

Peers::Cork::Cork(Peers& peers, const Peer& peer) {
  const std::unique_lock lock(peers.mutex_, std::try_to_lock);
  if (!lock) return;
  const auto found = peers.by_peer_.find(peer);
  if (found != peers.by_peer_.end()) socket_ = peers.CopyOf(found->second);
  if (socket_ >= 0) SetCork(socket_, 1);
}

Peers::Cork::~Cork() {
  if (socket_ < 0) return;
  SetCork(socket_, 0);
  close(socket_);
}

bool Peers::Admit(int fd, const Peer& peer) {
  using namespace std::chrono_literals;
  std::lock_guard lock(mutex_);
  Forget(fd);
  const auto is_full = [&] { return held_.size() >= limits_.connections; };
  if (is_full() && std::chrono::steady_clock::now() >= next_recount_) {
    ForgetClosed();
    // A port that stays full spends about a twentieth of one thread on counting.
    if (is_full()) next_recount_ = std::chrono::steady_clock::now() + 5us * held_.size();
  }
  if (is_full() && !MakeRoomFor(peer.address)) return false;
  held_[fd] = {peer, InodeOf(fd), ++serial_};
  by_peer_[peer] = fd;
  if (!limits_.IsProxy(peer.address)) by_site_[peer.address.Site()][serial_] = fd;
  return true;
}

bool Peers::IsEmpty() {
  std::lock_guard lock(mutex_);
  ForgetClosed();
  return held_.empty();
}

void Peers::Forget(int fd) {
  const auto held = held_.extract(fd);
  if (!held) return;
  // The peer may have come back since, on another descriptor.
  const auto latest = by_peer_.find(held.mapped().peer);
  if (latest != by_peer_.end() && latest->second == fd) by_peer_.erase(latest);
  if (limits_.IsProxy(held.mapped().peer.address)) return;
  const auto site = by_site_.find(held.mapped().peer.address.Site());
  site->second.erase(held.mapped().serial);
  if (site->second.empty()) by_site_.erase(site);
}

void Peers::ForgetClosed() {
  std::vector<int> closed;
  for (const auto& [fd, held] : held_) {
    if (InodeOf(fd) != held.inode) closed.push_back(fd);
  }
  for (const int fd : closed) Forget(fd);
}

// Nobody loses a connection to one who holds more. A busy one is lost only by a site that holds a
// large part of the port, or when no idle one can be had.
bool Peers::MakeRoomFor(const IpAddress& newcomer) {
  const auto own = by_site_.find(newcomer.Site());
  const size_t held = own == by_site_.end() || limits_.IsProxy(newcomer) ? 0 : own->second.size();
  std::pair<bool, size_t> best;  // whether it is more than a last resort, and what its site holds
  std::optional<int> loser;
  std::unique_lock busy_lock(busy_mutex_);
  for (const auto& [site, connections] : by_site_) {
    const size_t count = connections.size();
    if (count < held || std::pair(true, count) <= best) continue;
    const auto idle = std::ranges::find_if(
        connections, [&](const auto& each) { return !busy_.contains(held_.at(each.second).peer); });
    const bool has_idle = idle != connections.end();
    const std::pair rank(has_idle || count > limits_.connections / 8, count);
    if ((!has_idle && count <= held + 1) || rank <= best) continue;
    best = rank;
    loser = (has_idle ? idle : connections.begin())->second;
  }
  busy_lock.unlock();
  if (loser) Close(*loser);
  return loser.has_value();
}

// The socket's owner may close its descriptor at any time, and the number may then be another's.
// A copy stays what it was when it was checked. Gives -1 if the socket has gone.
int Peers::CopyOf(int fd) const {
  const int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
  if (copy < 0 || InodeOf(copy) == held_.at(fd).inode) return copy;
  close(copy);
  return -1;
}

void Peers::Close(int fd) {
  if (const int copy = CopyOf(fd); copy >= 0) {
    shutdown(copy, SHUT_RDWR);
    close(copy);
  }
  Forget(fd);
}

}  // namespace curvet
