// What the HTTP, public and metrics ports serve. Every argument must outlive the handler.
#pragma once

#include <atomic>

#include "absl/status/statusor.h"
#include "transport/http.h"
#include "transport/settings.h"

namespace curvet {

class Dispatcher;
class Metrics;

// The dispatcher's methods and routes, and the probes.
HttpHandler ApiRoutes(Dispatcher& dispatcher, const std::atomic<bool>& ready,
                      const TransportSettings& settings);

// /metrics and the probes.
HttpHandler MetricsRoutes(const Metrics& metrics, const std::atomic<bool>& ready);

}  // namespace curvet
