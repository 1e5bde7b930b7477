#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

struct sockaddr;

namespace curvet {

// An IPv4 or IPv6 address. The two spellings of an IPv4 address compare equal.
class IpAddress {
 public:
  // Takes "192.0.2.1" or "2001:db8::1", also with a port: "192.0.2.1:80", "[2001:db8::1]:80".
  static std::optional<IpAddress> Parse(std::string_view text);
  static IpAddress Of(const sockaddr& address);

  bool IsV4() const;
  bool IsLoopback() const;
  bool IsUnspecified() const;

  // What one subscriber is taken to hold: an IPv4 address, or an IPv6 /64.
  IpAddress Network() const { return IsV4() ? *this : Prefix(64); }
  // What one organisation is: an IPv4 address, or an IPv6 /48.
  IpAddress Site() const { return IsV4() ? *this : Prefix(48); }
  // With all but the first `bits` cleared, of the 128 that an IPv4 address has too.
  IpAddress Prefix(int bits) const;

  size_t Hash() const;

  // "192.0.2.1" or "2001:db8::1".
  std::string Text() const;
  // "192.0.2.1:80" or "[2001:db8::1]:80".
  std::string WithPort(uint16_t port) const;

  auto operator<=>(const IpAddress&) const = default;

 private:
  std::array<uint8_t, 16> bytes_{};  // IPv4 is mapped, as ::ffff:192.0.2.1
};

struct IpRange {
  // Takes an address, or one with the length of its prefix: "10.0.0.0/8", "2001:db8::/32".
  // The bits past the prefix must be 0.
  static std::optional<IpRange> Parse(std::string_view text);

  bool Contains(const IpAddress& address) const { return address.Prefix(bits) == first; }

  IpAddress first;
  int bits;  // as for Prefix
};

}  // namespace curvet
