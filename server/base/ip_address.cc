#include "base/ip_address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/numbers.h"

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

IpAddress IpAddress::Prefix(int bits) const {
  IpAddress prefix = *this;
  for (uint8_t& byte : prefix.bytes_) {
    byte &= 0xff00 >> std::clamp(bits, 0, 8);
    bits -= 8;
  }
  return prefix;
}

size_t IpAddress::Hash() const {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()});
}

std::optional<IpRange> IpRange::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  const std::optional<IpAddress> first = IpAddress::Parse(text.substr(0, slash));
  if (!first) return std::nullopt;
  if (slash == std::string_view::npos) return IpRange{*first, 128};
  int bits = 0;
  if (!absl::SimpleAtoi(std::string(text.substr(slash + 1)), &bits) || bits < 1 || bits > 128)
    return std::nullopt;
  const IpRange range{*first, text.find(':') == std::string_view::npos ? 96 + bits : bits};
  if (range.bits > 128 || !range.Contains(*first)) return std::nullopt;
  return range;
}

std::string IpAddress::Text() const {
  char text[INET6_ADDRSTRLEN] = {};
  inet_ntop(IsV4() ? AF_INET : AF_INET6, &bytes_[IsV4() ? kV4Offset : 0], text, sizeof text);
  return text;
}

std::string IpAddress::WithPort(uint16_t port) const {
  return (IsV4() ? Text() : '[' + Text() + ']') + ':' + std::to_string(port);
}

}  // namespace curvet
