// A thread's work on one call. Code that is about to take time says so, with the functions below.
// If the thread may not take that time, they fail, and the call starts again on one that may. So
// call them before any side effect, and pass their failure on. Outside a turn they succeed.
#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace curvet {

// For more than a few tens of microseconds of work, which an I/O thread may not do.
absl::Status BeforeComputing();
// For the database.
absl::Status BeforeWaiting();
// For more than a few milliseconds of work, and between its parts. It includes CheckStillWanted.
absl::Status BeforeLongWork();
// Fails if one of those has, even where the handler took that for a single item's failure.
absl::Status BeforeSideEffects();
// Fails if the caller has left, its deadline has passed, or the server's time to stop is up.
absl::Status CheckStillWanted();

class Turn {
 public:
  enum Pace { kInstant, kBrief, kWaiting, kLong };  // each allows those before it

  // `check` is CheckStillWanted, until the turn is destroyed.
  Turn(Pace allowed, absl::FunctionRef<absl::Status()> check);
  Turn(const Turn&) = delete;
  ~Turn();

  // Set if the call must start again.
  std::optional<Pace> needed() const { return needed_; }
  // A failure of `check`, even one that the handler took for a single item's.
  const absl::Status& interruption() const { return interruption_; }

 private:
  friend absl::Status BeforeComputing();
  friend absl::Status BeforeWaiting();
  friend absl::Status BeforeLongWork();
  friend absl::Status BeforeSideEffects();
  friend absl::Status CheckStillWanted();

  static absl::Status Need(Pace pace);

  const Pace allowed_;
  const absl::FunctionRef<absl::Status()> check_;
  std::optional<Pace> needed_;
  absl::Status interruption_;
};

}  // namespace curvet
