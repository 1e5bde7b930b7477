#include "base/ip_address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>
#include <cstring>

namespace curvet {
namespace {

constexpr std::array<uint8_t, 16> kV4Zero = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr std::array<uint8_t, 16> kV6Loopback = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
constexpr size_t kV4Offset = 12;

}  // namespace

std::optional<IpAddress> IpAddress::Parse(std::string_view text) {
  if (text.starts_with('[')) {
    text = text.substr(1, text.find(']') - 1);
  } else if (std::ranges::count(text, ':') == 1) {
    text = text.substr(0, text.find(':'));
  }
  std::string host(text);
  IpAddress address;
  address.bytes_ = kV4Zero;
  if (inet_pton(AF_INET, host.c_str(), &address.bytes_[kV4Offset]) == 1) return address;
  if (inet_pton(AF_INET6, host.c_str(), address.bytes_.data()) == 1) return address;
  return std::nullopt;
}

IpAddress IpAddress::Of(const sockaddr& address) {
  IpAddress result;
  if (address.sa_family == AF_INET) {
    result.bytes_ = kV4Zero;
    std::memcpy(&result.bytes_[kV4Offset], &reinterpret_cast<const sockaddr_in&>(address).sin_addr,
                sizeof(in_addr));
  } else if (address.sa_family == AF_INET6) {
    std::memcpy(result.bytes_.data(), &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr,
                sizeof(in6_addr));
  }
  return result;
}

bool IpAddress::IsV4() const {
  return std::equal(bytes_.begin(), bytes_.begin() + kV4Offset, kV4Zero.begin());
}

bool IpAddress::IsLoopback() const {
  return IsV4() ? bytes_[kV4Offset] == 127 : bytes_ == kV6Loopback;
}

bool IpAddress::IsUnspecified() const { return bytes_ == kV4Zero || *this == IpAddress(); }

IpAddress IpAddress::Network() const {
  IpAddress network = *this;
  if (!IsV4()) std::fill(network.bytes_.begin() + 8, network.bytes_.end(), 0);
  return network;
}

std::string IpAddress::WithPort(uint16_t port) const {
  char text[INET6_ADDRSTRLEN] = {};
  inet_ntop(IsV4() ? AF_INET : AF_INET6, &bytes_[IsV4() ? kV4Offset : 0], text, sizeof text);
  return (IsV4() ? text : '[' + std::string(text) + ']') + ':' + std::to_string(port);
}

}  // namespace curvet
