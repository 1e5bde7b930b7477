#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace curvet {

// Calls `task` on a thread of its own, with `pause` before each call, until it is destroyed.
class Periodic {
 public:
  Periodic(std::chrono::milliseconds pause, std::function<void()> task);

 private:
  std::jthread thread_;
};

}  // namespace curvet
