// The one path of every call, whatever its protocol: admit, queue, authenticate, decode, handle.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ip_address.h"
#include "rpc/codec.h"
#include "rpc/endpoints.h"
#include "rpc/rate_limiter.h"
#include "rpc/work_queue.h"

namespace curvet {

struct Route;

// What a transport knows before it has read a body.
struct CallHead {
  std::string_view path;  // "/curvet.v1.SigningService/Sign"
  std::string_view authorization;
  std::string_view forwarded_for;
  IpAddress peer;
  bool is_public = false;  // It came to the public port, which takes no API token.
};

// A call that Admit let in.
struct Admission {
  Route* route = nullptr;
  std::string token;
  bool is_stream = false;
  uint32_t request_limit = 0;
  Queue queue = Queue::kAnonymous;
  bool is_stranger = true;      // unless it has an API token that the server knows
  size_t owner = 0;             // in the queues: its token, or a stranger's address
  IpAddress client{};           // as in Caller
  bool is_instant = false;      // Its small requests are worth offering to AnswerAtOnce.
  absl::Status unless_known{};  // the refusal that awaits it if it is not from a known client

  // Fails if a request of `size` bytes is over `request_limit`.
  absl::Status CheckSize(uint64_t size) const;
};

// One request, which its transport keeps alive until Finish.
class Call {
 public:
  virtual bool CallerHasLeft() const = 0;
  // Takes the encoded response. Called once for each Submit, on any thread.
  virtual void Finish(absl::StatusOr<std::string> response) = 0;

  Admission admission;
  Encoding encoding = Encoding::kBinary;
  std::string request;
  bool is_gzipped = false;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  // Only for a route. The body of its response goes to Finish, and the rest to `response_head`.
  const HttpRequest* request_head = nullptr;
  HttpResponse* response_head = nullptr;
  // Only for a stream of responses: what to submit next, and whether this one holds nothing new.
  std::optional<std::string> next_request;
  bool is_idle = false;

 protected:
  ~Call() = default;

 private:
  friend class Dispatcher;
  std::chrono::steady_clock::time_point submitted_;
};

class Dispatcher {
 public:
  // Fails if a method is not in the API as given, or an endpoint's permission is missing, does not
  // fit its policy, or is not served by exactly one kind of credential.
  static absl::StatusOr<std::unique_ptr<Dispatcher>> Create(const Endpoints& endpoints,
                                                            const RpcSettings& settings,
                                                            Metrics& metrics);
  ~Dispatcher();

  // These do no I/O and little work, so transports call them on their own threads.
  absl::StatusOr<Admission> Admit(const CallHead& head);
  // The same for a route, which must be among VerbsAt(head.path).
  absl::StatusOr<Admission> AdmitRoute(std::string_view verb, const CallHead& head);
  std::vector<std::string> VerbsAt(std::string_view path) const;
  // Null for our own.
  const Dialect* DialectAt(std::string_view path) const;

  void Submit(Call& call);

  // Answers binary requests with one instant method, token and client, on this thread. It stops
  // before the first that is not plain and brief, so submit those that got no answer. It may write
  // to a file.
  Each<std::string> AnswerAtOnce(const Admission& admission,
                                 std::span<const std::string_view> requests);
  static constexpr size_t kLargestInstantRequest = 2 << 10;

  // Counts a call that its transport refused after Admit.
  void CountRefusal(const Admission& admission, const absl::Status& status);

  // Full names, such as "curvet.v1.KeyService".
  const std::vector<std::string>& services() const { return services_; }

  // From then on, calls fail at their next check of whether they are still wanted.
  void GiveUpAt(std::chrono::steady_clock::time_point time) { give_up_at_ = time; }
  // Returns once every submitted call has finished.
  void Stop();

 private:
  using Routes = std::map<std::string, std::unique_ptr<Route>, std::less<>>;

  Dispatcher(const RpcSettings& settings, Metrics& metrics);
  absl::Status Add(const Endpoint& endpoint, const std::vector<CredentialKind*>& kinds);
  const Routes* RoutesAt(std::string_view path) const;
  absl::StatusOr<Admission> Admit(Route& route, const CallHead& head);
  absl::Status CheckHead(Admission& admission, const CallHead& head);
  IpAddress ClientOf(const CallHead& head) const;
  void Enqueue(Call& call, Queue queue);
  void Work(Call& call, Queue queue);
  absl::Status CheckWanted(const Call& call) const;
  absl::Status AdmitIfKnown(Admission& admission, const Endpoint::Message& request);
  absl::StatusOr<std::string> Handle(Call& call, Caller& caller);
  std::string KeyNamedBy(const Call& call) const;
  void Report(const Admission& admission, const Caller& caller, const absl::Status& failure,
              const Call* call = nullptr) const;
  absl::Status HandleAtOnce(const Admission& admission, std::span<const std::string_view> requests,
                            Each<std::string>& answers);
  void Finish(Call& call, absl::StatusOr<std::string> response);
  void Conclude(Route& route, absl::StatusOr<std::string>& response,
                std::chrono::steady_clock::duration taken);
  void Count(Route& route, absl::StatusCode code);

  const RpcSettings& settings_;
  const RpcSettings device_data_settings_;
  Metrics& metrics_;
  std::atomic<std::chrono::steady_clock::time_point> give_up_at_ =
      std::chrono::steady_clock::time_point::max();
  Routes methods_;                                     // by path
  std::map<std::string, Routes, std::less<>> routes_;  // by pattern, then by verb
  std::vector<Dialect> dialects_;
  RefusalListener on_refusal_;
  std::vector<std::string> services_;
  RateLimiter limiters_[6];  // by Rate
  WorkQueue queues_[6];      // by Queue
};

}  // namespace curvet
