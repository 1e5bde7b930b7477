#pragma once

#include <grpcpp/completion_queue.h>

#include <atomic>
#include <chrono>
#include <list>
#include <memory>
#include <thread>
#include <vector>

#include "absl/synchronization/notification.h"
#include "transport/grpc_call.h"

namespace curvet {

// gRPC takes a std::chrono time only from the wall clock, which may be set back.
inline gpr_timespec After(std::chrono::milliseconds delay) {
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_millis(delay.count(), GPR_TIMESPAN));
}

// One completion queue and the calls that it serves. It answers instant calls itself, once it has
// gathered those that have come together.
//
// That writes to the signing log, and a disk may hang. So the loop has two threads: one leads, and
// the other looks now and then whether the leader is away, answering, and if so takes the lead.
class GrpcLoop {
 public:
  GrpcLoop(GrpcShared& shared, std::unique_ptr<grpc::ServerCompletionQueue> queue)
      : shared_(shared), queue_(std::move(queue)) {}

  void Start();
  // Returns once the server has shut down and the last handler has answered.
  void Join();
  void Close();

  // The rest is for its calls.
  grpc::ServerCompletionQueue* queue() const { return queue_.get(); }
  // Makes a call that waits for the next RPC.
  void Expect();
  void Remove(std::list<GrpcCall>::iterator call) { calls_.erase(call); }
  // False if the call should go to a queue instead.
  bool Gather(GrpcCall& call);

  std::list<GrpcCall*> strangers;  // the calls without a known token, oldest first

 private:
  using Clock = std::chrono::steady_clock;

  void Run();
  void Lead();
  bool AnswerGathered();
  void Reply(std::vector<GrpcCall*> calls);

  GrpcShared& shared_;
  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  grpc::CompletionQueue empty_queue_;
  std::jthread threads_[2];
  absl::Notification ended_;
  std::atomic<bool> lead_is_free_ = true;
  std::atomic<Clock::time_point> gather_from_ = Clock::time_point::min();
  // Only the leader touches these.
  std::list<GrpcCall> calls_;
  std::vector<GrpcCall*> gathered_;
  Clock::time_point next_tick_;
};

}  // namespace curvet
