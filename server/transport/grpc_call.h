#pragma once

#include <grpcpp/alarm.h>
#include <grpcpp/generic/async_generic_service.h>

#include <atomic>
#include <chrono>
#include <list>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rpc/dispatcher.h"
#include "transport/peers.h"
#include "transport/standard_services.h"

namespace curvet {

// What all calls share.
struct GrpcShared {
  Dispatcher& dispatcher;
  const std::atomic<bool>& ready;
  const TransportSettings& limits;
  Peers& peers;
  grpc::AsyncGenericService service{};
  std::atomic<bool> stopping = false;
  std::atomic<uint64_t> unread_bytes = 0;  // of replies
};

class GrpcLoop;

// One RPC: read, answer, and for a stream read again. Everything runs on the thread that leads its
// loop except CallerHasLeft, Finish, Keep and Resume, whose event is already counted in `pending_`.
class GrpcCall final : public Call {
 public:
  using Clock = std::chrono::steady_clock;
  struct Event {
    GrpcCall* call;
    void (GrpcCall::*handler)(bool ok);
  };

  GrpcCall(GrpcShared& shared, GrpcLoop& loop) : shared_(shared), loop_(loop) {}

  // Waits for the next RPC. `position` is its own among the loop's calls.
  void Expect(std::list<GrpcCall>::iterator position);
  // The call is gone after its last event.
  static void Deliver(const Event& event, bool ok);
  // Enforces the timeouts, and tells watchers of a change in health, or of other news.
  void Tick(Clock::time_point now);

  const Peer& peer() const { return peer_; }
  bool CallerHasLeft() const override { return cancelled_; }
  void Finish(absl::StatusOr<std::string> response) override;

  // A call that its loop has gathered offers requests, keeps the answers to the first of them, if
  // any, and resumes.
  std::span<const std::string> Offer(size_t most);
  void Keep(std::span<absl::StatusOr<std::string>> answers);
  void Resume(bool on_leading_thread);

 private:
  static constexpr size_t kWidestWindow = 64;
  enum class State { kExpected, kReading, kGathered, kAnswering, kWatching };

  void OnStarted(bool ok);
  void JoinStrangers();
  absl::StatusOr<Admission> Admit();

  void Proceed();
  void Read();
  void OnRead(bool ok);
  bool HasMessage() const { return !is_reading_ && message_.Valid(); }
  std::string TakeMessage();
  void Collect();

  void AnswerFirst();
  void Answer();
  absl::StatusOr<std::string> AnswerStandard();
  void Wake(Event& event);
  void OnOffered(bool ok);
  void OnAnswered(bool ok);

  void Write();
  void OnWritten(bool ok);
  bool IsUnreadOverBudget(Clock::time_point now) const;
  void CountUnread(uint64_t bytes);
  void End(const absl::Status& status);
  void OnFinished(bool /*ok*/) { CountUnread(0); }
  void OnDone(bool /*ok*/) { cancelled_ = context_.IsCancelled(); }

  GrpcShared& shared_;
  GrpcLoop& loop_;
  std::list<GrpcCall>::iterator position_;
  std::optional<std::list<GrpcCall*>::iterator> among_strangers_;
  Peer peer_;
  std::optional<Peers::Busy> busy_;
  uint64_t unread_bytes_ = 0;
  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter stream_{&context_};
  std::vector<std::string> waiting_;  // small requests, in order
  grpc::ByteBuffer message_;          // the one after those, which gRPC's quota still counts
  Each<std::string> answers_;         // to be written, the last first
  grpc::Alarm alarm_;
  std::mutex setting_alarm_;
  Event started_{this, &GrpcCall::OnStarted};
  Event read_{this, &GrpcCall::OnRead};
  Event offered_{this, &GrpcCall::OnOffered};
  Event answered_{this, &GrpcCall::OnAnswered};
  Event written_{this, &GrpcCall::OnWritten};
  Event finished_{this, &GrpcCall::OnFinished};
  Event done_{this, &GrpcCall::OnDone};
  // How many requests it offers. That doubles after an answer, and starts again from one without.
  size_t window_ = kWidestWindow;
  int pending_ = 0;  // events still to come
  State state_ = State::kExpected;
  StandardMethod standard_ = StandardMethod::kNone;
  bool is_stream_ = false;
  bool is_reading_ = false;
  bool has_read_all_ = false;
  bool has_written_ = false;
  bool reported_ready_ = false;
  std::atomic<bool> cancelled_ = false;
  Clock::time_point due_;
  Clock::time_point quiet_until_;
};

}  // namespace curvet
