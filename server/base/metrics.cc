#include "base/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace curvet {

Metrics::Metrics() : registry_(std::make_unique<prometheus::Registry>()) {}

Metrics::~Metrics() = default;

Metrics::Recorder Metrics::Counter(const std::string& name, const std::string& help,
                                   const Labels& labels) {
  auto& series = prometheus::BuildCounter().Name(name).Help(help).Register(*registry_).Add(labels);
  return [&series](double amount) { series.Increment(amount); };
}

Metrics::Recorder Metrics::Gauge(const std::string& name, const std::string& help,
                                 const Labels& labels) {
  auto& series = prometheus::BuildGauge().Name(name).Help(help).Register(*registry_).Add(labels);
  return [&series](double value) { series.Set(value); };
}

Metrics::Recorder Metrics::Latency(const std::string& name, const std::string& help,
                                   const Labels& labels) {
  prometheus::Histogram::BucketBoundaries bounds = {0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025,
                                                    0.005,   0.01,   0.05,    0.25,   1,     10};
  auto& series =
      prometheus::BuildHistogram().Name(name).Help(help).Register(*registry_).Add(labels, bounds);
  return [&series](double seconds) { series.Observe(seconds); };
}

std::string Metrics::Text() const {
  return prometheus::TextSerializer().Serialize(registry_->Collect());
}

}  // namespace curvet
