#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/ip_address.h"
#include "base/limits.h"
#include "base/settings.h"
#include "base/text.h"

namespace curvet {

// Which calls are let in, and how many may wait.
struct RpcSettings : Limits {
  std::vector<IpRange> trusted_proxies;
  uint32_t queued_calls = 4096;         // in each queue
  uint32_t buffered_bytes = 256 << 20;  // of requests, in each queue and on each port
  uint32_t logins_per_second = 1000;
  uint32_t address_logins_per_second = 50;
  uint32_t address_login_burst = 500;

  bool has_tls = false;  // on every port; the transport's settings decide

  bool IsProxy(const IpAddress& address) const {
    return std::ranges::any_of(trusted_proxies,
                               [&](const IpRange& range) { return range.Contains(address); });
  }

  Settings Bind() {
    return {
        {"trusted_proxies", Setting::Kind::kList, "Addresses or ranges of the proxies that end TLS",
         "", [this](std::string_view text) { return SetProxies(text); }},
        setting::Number("limits.message_bytes", message_bytes, "A message to sign, verify or hash"),
        setting::Number("limits.request_bytes", request_bytes, "A request"),
        setting::Number("limits.anonymous_request_bytes", anonymous_request_bytes,
                        "A request that needs no token"),
        setting::Number("limits.batch_items", batch_items, "Items in a batch"),
        setting::Number("limits.page_items", page_items, "Items in a page of a list"),
        setting::Number("limits.name_bytes", name_bytes, "A key name or username"),
        setting::Number("limits.json_depth", json_depth, "Nesting in JSON", 1, 100),
        setting::Number("limits.queued_calls", queued_calls, "Calls waiting in each queue"),
        setting::Number("limits.buffered_bytes", buffered_bytes,
                        "Requests held by each queue and each port"),
        setting::Number("limits.logins_per_second", logins_per_second, "Login starts, in all"),
        setting::Number("limits.address_logins_per_second", address_logins_per_second,
                        "Login starts from one address"),
        setting::Number("limits.address_login_burst", address_login_burst,
                        "Login starts at once from one address"),
    };
  }

 private:
  absl::Status SetProxies(std::string_view text) {
    trusted_proxies.clear();
    for (const std::string& item : SplitList(text)) {
      const std::optional<IpRange> range = IpRange::Parse(item);
      if (!range) {
        return absl::InvalidArgumentError(
            "takes IP addresses and ranges such as 10.0.0.0/8, with commas between them. A range "
            "starts at its first address, and may not be /0. This is neither: " +
            item);
      }
      trusted_proxies.push_back(*range);
    }
    return absl::OkStatus();
  }
};

}  // namespace curvet
