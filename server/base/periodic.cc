#include "base/periodic.h"

#include <condition_variable>
#include <mutex>
#include <utility>

namespace curvet {

Periodic::Periodic(std::chrono::milliseconds pause, std::function<void()> task)
    : thread_([pause, task = std::move(task)](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        while (!stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) task();
      }) {}

}  // namespace curvet
