#include "base/turn.h"

#include <algorithm>

#include "base/errors.h"

namespace curvet {
namespace {

thread_local Turn* current_turn = nullptr;

}  // namespace

Turn::Turn(Pace allowed, absl::FunctionRef<absl::Status()> check)
    : allowed_(allowed), check_(check) {
  current_turn = this;
}

Turn::~Turn() { current_turn = nullptr; }

absl::Status Turn::Need(Pace pace) {
  Turn* turn = current_turn;
  if (turn == nullptr) return absl::OkStatus();
  if (pace > turn->allowed_) turn->needed_ = std::max(pace, turn->needed_.value_or(pace));
  if (!turn->needed_) return absl::OkStatus();
  return Error(absl::StatusCode::kAborted, "MOVED", "the call starts again in another queue");
}

absl::Status BeforeComputing() { return Turn::Need(Turn::kBrief); }

absl::Status BeforeWaiting() { return Turn::Need(Turn::kWaiting); }

absl::Status BeforeLongWork() {
  RETURN_IF_ERROR(Turn::Need(Turn::kLong));
  return CheckStillWanted();
}

absl::Status BeforeSideEffects() { return Turn::Need(Turn::kInstant); }

absl::Status CheckStillWanted() {
  if (current_turn == nullptr) return absl::OkStatus();
  current_turn->interruption_.Update(current_turn->check_());
  return current_turn->interruption_;
}

}  // namespace curvet
