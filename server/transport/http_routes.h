// What the HTTP port and the metrics port serve. Every argument must outlive the handler.
#pragma once

#include <atomic>

#include "absl/status/statusor.h"
#include "base/config.h"
#include "transport/http.h"

namespace curvet {

class Dispatcher;
class Metrics;

// Runs on an I/O thread, so it must not wait.
using JwksSource = std::function<absl::StatusOr<std::string>()>;

// The methods, the JWKS and the probes.
HttpHandler ApiRoutes(Dispatcher& dispatcher, JwksSource jwks, const std::atomic<bool>& ready,
                      const Config& config);

// /metrics and the probes.
HttpHandler MetricsRoutes(const Metrics& metrics, const std::atomic<bool>& ready);

}  // namespace curvet
