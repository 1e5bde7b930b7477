// A feature, and what it is given to install itself on.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "base/limits.h"
#include "base/metrics.h"
#include "base/periodic.h"
#include "base/settings.h"
#include "rpc/endpoints.h"
#include "store/store.h"

namespace curvet {

class Host : public Endpoints {
 public:
  // All three must outlive the host.
  Host(store::Store& store, const Limits& limits, Metrics& metrics)
      : store_(store), limits_(limits), metrics_(metrics) {}
  Host(const Host&) = delete;
  ~Host();

  store::Store& store() const { return store_; }
  const Limits& limits() const { return limits_; }

  // An object that lives as long as the host. The last one made is the first to go.
  template <class T, class... Arguments>
  T& Make(Arguments&&... arguments) {
    return Own(std::make_unique<T>(std::forward<Arguments>(arguments)...));
  }
  template <class T>
  T& Own(std::unique_ptr<T> object) {
    T& owned = *object;
    objects_.push_back(std::move(object));
    return owned;
  }

  // Runs `task` on a thread of its own, from Start on. The first of each run of failures is logged
  // as `failure`.
  void Every(std::chrono::milliseconds pause, const char* failure,
             std::function<absl::Status()> task);

  // The server is ready only while `check` passes. It is asked every second.
  void ReadyWhile(std::function<absl::Status()> check) { checks_.push_back(std::move(check)); }

  // Exports a gauge, which is read every second.
  void Gauge(const std::string& name, const std::string& help, std::function<double()> read) {
    gauges_.emplace_back(metrics_.Gauge(name, help), std::move(read));
  }

  // Call it once every module is installed. It starts the store's own upkeep too.
  void Start();
  absl::Status CheckReady() const;
  void Measure() const;

 private:
  store::Store& store_;
  const Limits& limits_;
  Metrics& metrics_;
  std::vector<std::pair<Metrics::Recorder, std::function<double()>>> gauges_;
  std::vector<std::shared_ptr<void>> objects_;
  std::vector<std::function<absl::Status()>> checks_;
  std::vector<std::pair<std::chrono::milliseconds, std::function<void()>>> tasks_;
  std::vector<Periodic> running_;
};

// A program makes its modules in order, and hands each the earlier ones that it builds on. It then
// reads their settings and, if it is to serve, installs them in the same order.
class Module {
 public:
  virtual ~Module() = default;

  virtual Settings BindSettings() { return {}; }
  // Refuses values that do not go together, before anything is written.
  virtual absl::Status CheckSettings() const { return absl::OkStatus(); }
  // The same for what only serving needs, and a maintenance command does not.
  virtual absl::Status CheckCanServe(const store::Config& /*store*/) const {
    return absl::OkStatus();
  }

  // A failure stops the start, and its message is for the operator.
  virtual absl::Status Install(Host& host) = 0;
};

}  // namespace curvet
