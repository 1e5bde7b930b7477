#include "transport/grpc_call.h"

#include <algorithm>

#include "base/processors.h"
#include "rpc/gzip.h"
#include "transport/grpc_loop.h"
#include "transport/rpc_status.h"

namespace curvet {
namespace {

using namespace std::chrono_literals;

// In a stream of responses. Writing shows that a client has gone, and keeps a proxy from hanging
// up.
constexpr auto kLongestSilence = 14s;
constexpr size_t kBytesPerCall = 16 << 10;      // as measured, before any request has come
constexpr size_t kMostWaitingBytes = 16 << 10;  // of one stream, which no budget counts

}  // namespace

void GrpcCall::Expect(std::list<GrpcCall>::iterator position) {
  position_ = position;
  context_.AsyncNotifyWhenDone(&done_);  // Delivered only if the RPC starts.
  pending_ = 1;
  shared_.service.RequestCall(&context_, &stream_, loop_.queue(), loop_.queue(), &started_);
}

void GrpcCall::Deliver(const Event& event, bool ok) {
  GrpcCall& call = *event.call;
  (call.*event.handler)(ok);
  if (--call.pending_ > 0) return;
  if (call.among_strangers_) call.loop_.strangers.erase(*call.among_strangers_);
  call.loop_.Remove(call.position_);
}

void GrpcCall::Tick(Clock::time_point now) {
  bool between_requests = state_ == State::kReading && is_stream_;
  if ((between_requests || state_ == State::kWatching) && shared_.stopping) {
    End(Stopping());
  } else if (state_ == State::kReading && now > due_) {
    End(Error(absl::StatusCode::kDeadlineExceeded, "TIMEOUT",
              is_stream_ ? "no request came within limits.idle_timeout"
                         : "no request came within limits.body_timeout"));
  } else if (state_ == State::kAnswering && (now > due_ || IsUnreadOverBudget(now))) {
    context_.TryCancel();
  } else if (state_ == State::kWatching && (next_request || reported_ready_ != shared_.ready)) {
    Answer();
  }
}

void GrpcCall::OnStarted(bool ok) {
  if (!ok) return;
  pending_++;  // for `done_`
  loop_.Expect();
  standard_ = StandardMethodAt(context_.method());
  if (standard_ != StandardMethod::kNone) {
    is_stream_ = standard_ != StandardMethod::kHealthCheck;
    JoinStrangers();
    return Proceed();
  }
  absl::StatusOr<Admission> admitted = Admit();
  if (!admitted.ok() || admitted->is_stranger) JoinStrangers();
  if (!admitted.ok()) return End(admitted.status());
  admission = *std::move(admitted);
  admission.is_instant &= encoding == Encoding::kBinary;
  is_stream_ = admission.is_stream;
  if (!admission.is_stranger) busy_.emplace(shared_.peers, peer_);
  const auto left = context_.deadline() - std::chrono::system_clock::now();
  if (left < 24h) deadline = Clock::now() + left;
  Proceed();
}

// gRPC's quota does not bound the memory of open calls, and anyone can open a health stream. The
// oldest gives way, since refusing the newest would let those that linger keep all others out.
void GrpcCall::JoinStrangers() {
  const size_t most =
      std::max<size_t>(shared_.limits.buffered_bytes / kBytesPerCall / IoThreadCount(),
                       shared_.limits.streams_per_connection);
  if (loop_.strangers.size() >= most) {
    GrpcCall& oldest = *loop_.strangers.front();
    loop_.strangers.pop_front();
    oldest.among_strangers_.reset();
    oldest.context_.TryCancel();
  }
  among_strangers_ = loop_.strangers.insert(loop_.strangers.end(), this);
}

absl::StatusOr<Admission> GrpcCall::Admit() {
  std::string_view authorization;
  std::string forwarded_for;
  size_t header_bytes = 0;
  for (const auto& [name, value] : context_.client_metadata()) {
    header_bytes += name.size() + value.size();
    if (name == "authorization") authorization = {value.data(), value.size()};
    // For clients without protobuf. gRPC does not show us the content type.
    if (name == "curvet-encoding" && value == "json") encoding = Encoding::kJson;
    if (name == "x-forwarded-for") forwarded_for.append(value.data(), value.size()) += ',';
  }
  // gRPC applies the limit only once the client has acknowledged it.
  if (header_bytes > shared_.limits.header_bytes) {
    return Error(absl::StatusCode::kResourceExhausted, "REQUEST_TOO_LARGE",
                 "the headers are over limits.header_bytes");
  }
  // gRPC spells a peer "ipv4:192.0.2.1:80" or "ipv6:%5B2001:db8::1%5D:80".
  std::string peer = context_.peer();
  peer.erase(0, peer.find(':') + 1);
  peer_.port = std::strtoul(peer.c_str() + (peer.rfind(':') + 1), nullptr, 10);
  if (peer.starts_with("%5B")) peer = peer.substr(3, peer.find('%', 3) - 3);
  peer_.address = IpAddress::Parse(peer).value_or(IpAddress());
  return shared_.dispatcher.Admit({context_.method(), authorization, forwarded_for, peer_.address});
}

// To the next request.
void GrpcCall::Proceed() {
  if (admission.is_instant) Collect();
  const bool has_request = !waiting_.empty() || HasMessage();
  if (has_request && has_written_ && shared_.stopping) {
    End(Stopping());
  } else if (!waiting_.empty() && !cancelled_ && Clock::now() < deadline && loop_.Gather(*this)) {
    state_ = State::kGathered;
    pending_++;
  } else if (has_request) {
    AnswerFirst();
  } else if (has_read_all_) {
    End(is_stream_
            ? absl::OkStatus()
            : Error(absl::StatusCode::kInvalidArgument, "MALFORMED_REQUEST", "no request came"));
  } else {
    state_ = State::kReading;
    due_ = Clock::now() + (is_stream_ ? shared_.limits.idle_timeout : shared_.limits.body_timeout);
    if (!is_reading_) Read();
  }
}

void GrpcCall::Read() {
  is_reading_ = true;
  pending_++;
  stream_.Read(&message_, &read_);
}

// In any other state the message waits, or the RPC has ended.
void GrpcCall::OnRead(bool ok) {
  is_reading_ = false;
  has_read_all_ = !ok;
  if (state_ == State::kGathered) return Collect();
  if (state_ == State::kReading) Proceed();
}

std::string GrpcCall::TakeMessage() {
  std::vector<grpc::Slice> slices;
  (void)message_.Dump(&slices);  // It fails only without a message.
  std::string bytes;
  bytes.reserve(message_.Length());
  for (const grpc::Slice& slice : slices) {
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  message_.Clear();
  return bytes;
}

// Puts a small message among the waiting, and asks a stream for another.
void GrpcCall::Collect() {
  if (!HasMessage() || waiting_.size() >= window_) return;
  size_t bytes = message_.Length();
  if (bytes > Dispatcher::kLargestInstantRequest) return;
  for (const std::string& each : waiting_) bytes += each.size();
  if (bytes > kMostWaitingBytes) return;
  waiting_.push_back(TakeMessage());
  if (is_stream_ && window_ > 1) Read();
}

std::span<const std::string> GrpcCall::Offer(size_t most) {
  state_ = State::kAnswering;
  due_ = Clock::time_point::max();
  return std::span(waiting_).first(std::min({most, window_, waiting_.size()}));
}

void GrpcCall::Keep(std::span<absl::StatusOr<std::string>> answers) {
  answers_.assign(std::move_iterator(answers.rbegin()), std::move_iterator(answers.rend()));
}

void GrpcCall::Resume(bool on_leading_thread) {
  on_leading_thread ? Deliver(offered_, true) : Wake(offered_);
}

void GrpcCall::OnOffered(bool /*ok*/) {
  {
    const std::lock_guard wait(setting_alarm_);
  }
  window_ = answers_.empty() ? 1 : std::min(2 * window_, kWidestWindow);
  waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(answers_));
  answers_.empty() ? AnswerFirst() : Write();
}

void GrpcCall::AnswerFirst() {
  if (waiting_.empty()) {
    request = TakeMessage();
  } else {
    request = std::move(waiting_.front());
    waiting_.erase(waiting_.begin());
  }
  // gRPC does not say which messages it has left compressed. No protobuf message starts so.
  is_gzipped = request.starts_with("\x1f\x8b");
  Answer();
}

void GrpcCall::Answer() {
  state_ = State::kAnswering;
  due_ = Clock::time_point::max();
  pending_++;
  if (standard_ == StandardMethod::kNone) {
    if (next_request) request = *next_request, is_gzipped = false;
    if (!busy_) busy_.emplace(shared_.peers, peer_);
    return shared_.dispatcher.Submit(*this);
  }
  reported_ready_ = shared_.ready;
  Finish(AnswerStandard());
}

absl::StatusOr<std::string> GrpcCall::AnswerStandard() {
  const auto check = [&](size_t size) {
    return CheckLimit("request", size, "anonymous_request_bytes",
                      shared_.limits.anonymous_request_bytes);
  };
  RETURN_IF_ERROR(check(request.size()));
  if (std::exchange(is_gzipped, false)) {
    ASSIGN_OR_RETURN(request, Gunzip(request, check));
  }
  return AnswerStandardMethod(standard_, request, shared_.dispatcher.services(), reported_ready_);
}

void GrpcCall::Finish(absl::StatusOr<std::string> response) {
  answers_.push_back(std::move(response));
  Wake(answered_);
}

// Writing from another thread would wake the loop's twice; an alarm that is already due, once.
// Alarm::Set still writes to the alarm after it has fired, so the event's handler waits for it.
void GrpcCall::Wake(Event& event) {
  const std::lock_guard lock(setting_alarm_);
  alarm_.Set(loop_.queue(), gpr_inf_past(GPR_CLOCK_MONOTONIC), &event);
}

void GrpcCall::OnAnswered(bool /*ok*/) {
  {
    const std::lock_guard wait(setting_alarm_);
  }
  if (admission.is_stranger) busy_.reset();
  const absl::Status& status = answers_.back().status();
  // Many streams may look for news at one tick, and that is no reason to end any.
  const bool is_crowded_out = next_request && ReasonOf(status) == "QUEUE_FULL";
  if (is_crowded_out || (status.ok() && is_idle && Clock::now() < quiet_until_)) {
    answers_.clear();
    state_ = State::kWatching;
    return;
  }
  Write();
}

void GrpcCall::Write() {
  const absl::StatusOr<std::string> answer = std::move(answers_.back());
  answers_.pop_back();
  if (!answer.ok()) return End(answer.status());
  const Clock::time_point now = Clock::now();
  quiet_until_ = now + kLongestSilence;
  due_ = now + shared_.limits.body_timeout;
  pending_++;
  CountUnread(answer->size());
  const grpc::Slice slice(*answer);
  const grpc::ByteBuffer message(&slice, 1);
  if (!is_stream_) return stream_.WriteAndFinish(message, {}, grpc::Status::OK, &finished_);
  grpc::WriteOptions options;
  // Answers leave in one system call. But a buffered write that holds the headers never completes.
  if (std::exchange(has_written_, true) && !answers_.empty()) options.set_buffer_hint();
  stream_.Write(message, options, &written_);
}

void GrpcCall::OnWritten(bool ok) {
  CountUnread(0);
  if (!ok) return;
  if (!answers_.empty()) return Write();
  if (next_request && !is_idle && !shared_.stopping) return Answer();
  if (!next_request && standard_ != StandardMethod::kHealthWatch) return Proceed();
  state_ = State::kWatching;
}

// While replies fill the budget, those that are not being read give way.
bool GrpcCall::IsUnreadOverBudget(Clock::time_point now) const {
  const TransportSettings& limits = shared_.limits;
  return unread_bytes_ > limits.anonymous_request_bytes &&
         shared_.unread_bytes > limits.buffered_bytes && now > due_ - limits.body_timeout + 1s;
}

void GrpcCall::CountUnread(uint64_t bytes) {
  shared_.unread_bytes += bytes - std::exchange(unread_bytes_, bytes);
}

void GrpcCall::End(const absl::Status& status) {
  state_ = State::kAnswering;
  due_ = Clock::now() + shared_.limits.body_timeout;
  pending_++;
  stream_.Finish(status.ok()
                     ? grpc::Status::OK
                     : grpc::Status(static_cast<grpc::StatusCode>(status.raw_code()),
                                    std::string(status.message()), SerializedStatus(status)),
                 &finished_);
}

}  // namespace curvet
