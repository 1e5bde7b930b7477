#include "transport/grpc_loop.h"

#include <algorithm>
#include <tuple>

namespace curvet {

// In events, and so in requests.
constexpr size_t kLongestGathering = 128;

void GrpcLoop::Start() {
  Expect();
  for (std::jthread& thread : threads_) thread = std::jthread(&GrpcLoop::Run, this);
}

void GrpcLoop::Join() {
  for (std::jthread& thread : threads_) thread.join();
}

void GrpcLoop::Close() {
  queue_->Shutdown();
  void* tag = nullptr;
  bool ok = false;
  queue_->Next(&tag, &ok);  // It is empty, but gRPC wants it seen to be.
}

void GrpcLoop::Expect() {
  calls_.emplace_front(shared_, *this);
  calls_.front().Expect(calls_.begin());
}

bool GrpcLoop::Gather(GrpcCall& call) {
  if (Clock::now() < gather_from_.load()) return false;
  gathered_.push_back(&call);
  return true;
}

void GrpcLoop::Run() {
  do {
    if (lead_is_free_.exchange(false)) Lead();
  } while (!ended_.WaitForNotificationWithTimeout(absl::Milliseconds(100)));
}

// Until the server shuts down, there is always a call that waits for the next RPC.
void GrpcLoop::Lead() {
  constexpr std::chrono::milliseconds kTick(250);
  constexpr size_t kEventsBetweenPolls = 32;
  for (size_t events = 0, streak = 0; !calls_.empty();) {
    void* tag = nullptr;
    bool ok = false;
    const gpr_timespec until = gathered_.empty() ? After(kTick) : gpr_inf_past(GPR_CLOCK_MONOTONIC);
    const bool has_event = queue_->AsyncNext(&tag, &ok, until) == grpc::CompletionQueue::GOT_EVENT;
    if (has_event) GrpcCall::Deliver(*static_cast<GrpcCall::Event*>(tag), ok);
    // gRPC 1.51 reads sockets only while a queue is empty, and streams with a backlog never leave
    // this one so. Without this, they would keep other connections waiting.
    streak = has_event ? streak + 1 : 0;
    if (streak % kEventsBetweenPolls == kEventsBetweenPolls - 1) {
      empty_queue_.AsyncNext(&tag, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC));
    }
    if (!gathered_.empty() && (!has_event || ++events == kLongestGathering)) {
      events = 0;
      if (!AnswerGathered()) return;
    }
    if (const Clock::time_point now = Clock::now(); now >= next_tick_) {
      for (GrpcCall& call : calls_) call.Tick(now);
      next_tick_ = now + kTick;
    }
  }
  ended_.Notify();
}

// Returns whether this thread still leads.
bool GrpcLoop::AnswerGathered() {
  constexpr std::chrono::milliseconds kStall(5);
  std::vector<GrpcCall*> calls = std::exchange(gathered_, {});
  const auto kind = [](const GrpcCall* call) {
    return std::tie(call->admission.route, call->admission.token, call->admission.client);
  };
  std::ranges::stable_sort(calls, {}, kind);
  std::vector<std::span<const std::string>> offers(calls.size());
  for (size_t i = 0; i < calls.size(); i++)
    offers[i] = calls[i]->Offer(kLongestGathering / calls.size());

  const Clock::time_point start = Clock::now();
  gather_from_ = Clock::time_point::max();  // Only one thread is ever away.
  lead_is_free_ = true;
  for (size_t first = 0, end = 0; first < calls.size();) {
    std::vector<std::string_view> requests;
    for (; end < calls.size() && kind(calls[end]) == kind(calls[first]); end++) {
      requests.insert(requests.end(), offers[end].begin(), offers[end].end());
    }
    Each<std::string> answers = shared_.dispatcher.AnswerAtOnce(calls[first]->admission, requests);
    for (std::span rest = answers; first < end; first++) {
      const size_t count = std::min(rest.size(), offers[first].size());
      calls[first]->Keep(rest.first(count));
      rest = rest.subspan(count);
    }
  }
  const bool leads = lead_is_free_.exchange(false);
  // A slow disk gets about a tenth of the loop's time, and the queues take the other calls.
  const Clock::duration taken = Clock::now() - start;
  gather_from_ = taken < kStall ? start
                                : start + std::min<Clock::duration>(
                                              10 * taken, taken + std::chrono::seconds(1));
  if (leads) {
    Reply(std::move(calls));
  } else {
    for (GrpcCall* call : calls) call->Resume(false);
  }
  return leads;
}

// gRPC sends each reply by itself, and a packet costs as much as a signature.
void GrpcLoop::Reply(std::vector<GrpcCall*> calls) {
  std::ranges::stable_sort(calls, {}, &GrpcCall::peer);
  for (auto call = calls.begin(); call != calls.end();) {
    const Peer peer = (*call)->peer();
    const auto end = std::ranges::upper_bound(call, calls.end(), peer, {}, &GrpcCall::peer);
    std::optional<Peers::Cork> cork;
    if (end - call > 1) cork.emplace(shared_.peers, peer);
    for (; call != end; ++call) (*call)->Resume(true);
  }
}

}  // namespace curvet
