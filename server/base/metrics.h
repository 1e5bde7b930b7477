// Prometheus metrics. Label values come from fixed sets, never from a request.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace prometheus {
class Registry;
}

namespace curvet {

// Make each series once and keep what is returned: any thread may call it while this lives.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;
  using Recorder = std::function<void(double)>;

  Metrics();
  ~Metrics();

  // The recorder adds to the series.
  Recorder Counter(const std::string& name, const std::string& help, const Labels& labels = {});
  // The recorder sets the series.
  Recorder Gauge(const std::string& name, const std::string& help, const Labels& labels = {});
  // The recorder takes one duration in seconds.
  Recorder Latency(const std::string& name, const std::string& help, const Labels& labels = {});

  // Everything, in Prometheus's text format.
  std::string Text() const;

 private:
  std::unique_ptr<prometheus::Registry> registry_;
};

}  // namespace curvet
