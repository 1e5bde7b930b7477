#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace curvet::store {

// A process that helps to get the master key, and leads a process group. If it has not ended when
// this is destroyed, the group is killed.
class Child {
 public:
  explicit Child(pid_t pid) : pid_(pid) {}
  Child(const Child&) = delete;
  ~Child();

  bool HasEnded();
  // Once it has ended: "" if all went well, or such as "exited with status 1".
  const std::string& failure() const { return failure_; }

 private:
  const pid_t pid_;
  bool ended_ = false;
  std::string failure_;
};

// Asks `done` until it says so, `limit` has passed, or the program is told to stop. An error
// continues the name of what is awaited.
absl::Status AwaitChild(std::chrono::seconds limit, absl::FunctionRef<bool()> done);

}  // namespace curvet::store
