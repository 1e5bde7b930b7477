#include "rpc/dispatcher.h"

#include <google/protobuf/arena.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "base/byte_strings.h"
#include "base/processors.h"
#include "base/text.h"
#include "base/turn.h"
#include "rpc/caller.h"
#include "rpc/gzip.h"

namespace curvet {

struct Route {
  static constexpr size_t kCodes = static_cast<size_t>(absl::StatusCode::kUnauthenticated) + 1;

  explicit Route(Endpoint served) : endpoint(std::move(served)) {}

  Endpoint endpoint;
  CredentialKind* credential_kind = nullptr;  // null if it needs no token
  bool is_stream = false;
  Metrics::Recorder record_latency;
  // A series appears when its code first does.
  std::array<std::once_flag, kCodes> counter_made;
  std::array<Metrics::Recorder, kCodes> counters;
};

namespace {

namespace pb = google::protobuf;
using Clock = std::chrono::steady_clock;

// One sync serves all the writes that wait for the disk.
constexpr size_t kWritersPerOwner = 32;
// Parsing or hashing more than this is long work.
constexpr size_t kLargeRequest = 64 << 10;
// No rate bounds the search for a known client, so it must cost about what a refusal does.
constexpr size_t kLargestKnownRequest = 1 << 10;
constexpr size_t kLargestVouchedRequest = 8 << 10;

Turn::Pace PaceOf(Queue queue) {
  if (queue == Queue::kSigning) return Turn::kBrief;
  return queue == Queue::kBatch || queue == Queue::kSlow ? Turn::kLong : Turn::kWaiting;
}

WorkQueue::Shape ShapeOf(Queue queue) {
  constexpr int kGivesWay = 5;  // A small call then gets a busy processor sooner.
  const size_t processors = ProcessorCount();
  const size_t half = std::max<size_t>(2, processors / 2);
  const WorkQueue::Shape shapes[] = {{"signing", processors + 2, processors},
                                     {"anonymous", kWritersPerOwner + 16, kWritersPerOwner},
                                     {"database", kWritersPerOwner + 16, kWritersPerOwner},
                                     {"urgent", 8, 2},
                                     {"batch", 3 * processors, processors, kGivesWay},
                                     {"slow", 3 * half, half}};
  return shapes[static_cast<int>(queue)];
}

RpcSettings TenTimesTheRates(RpcSettings settings) {
  for (uint32_t* rate : {&settings.logins_per_second, &settings.address_logins_per_second,
                         &settings.address_login_burst}) {
    *rate = std::min(*rate, setting::kLargest / 10) * 10;
  }
  return settings;
}

std::string_view BearerToken(std::string_view authorization) {
  constexpr size_t kSchemeSize = sizeof "Bearer";
  if (!absl::StartsWithIgnoreCase({authorization.data(), authorization.size()}, "Bearer "))
    return {};
  return Trim(authorization.substr(kSchemeSize));
}

// What is wrong with how the endpoint was added, or null.
const char* FaultOf(const Endpoint& endpoint) {
  const pb::MethodDescriptor* declared = endpoint.declared;
  if (!endpoint.route_handler) {
    if (!declared) return " is not in the API";
    if (declared->input_type() != endpoint.request_prototype->GetDescriptor() ||
        declared->output_type() != endpoint.response_prototype->GetDescriptor() ||
        declared->server_streaming() != (declared->client_streaming() || endpoint.advance)) {
      return " has a handler of another type";
    }
  }
  if (endpoint.permission.empty()) return " declares no permission";
  const bool is_anonymous = endpoint.permission == kAnonymousPermission;
  if (is_anonymous == (endpoint.policy.rate == Rate::kByToken)) {
    return " must have a rate class if it needs no token, and only then";
  }
  if (is_anonymous &&
      (endpoint.policy.queue != Queue::kAnonymous || (declared && declared->server_streaming()))) {
    return " needs no token, so it must be unary and use the anonymous queue";
  }
  return nullptr;
}

// A key's name is field 1 of its request, and a batch's requests are field 1 of the batch. So it
// comes first, and the rest of a large request need not be read.
std::string FirstKeyIn(std::string_view encoded, const pb::Descriptor* type) {
  constexpr uint32_t kFirstFieldWithLength = 1 << 3 | 2;
  pb::io::CodedInputStream input(In(encoded), static_cast<int>(encoded.size()));
  for (uint32_t size = 0;
       type && input.ReadTag() == kFirstFieldWithLength && input.ReadVarint32(&size);) {
    const pb::FieldDescriptor* field = type->FindFieldByNumber(1);
    if (field && (field->name() == "key" || field->name() == "name")) {
      return std::string(
          encoded.substr(input.CurrentPosition(), std::min<size_t>(size, kLargeRequest)));
    }
    type = field ? field->message_type() : nullptr;
  }
  return "";
}

}  // namespace

absl::Status Admission::CheckSize(uint64_t size) const {
  if (size <= request_limit) return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted, "REQUEST_TOO_LARGE",
               "the request is over the limit of " + std::to_string(request_limit) +
                   (route->credential_kind ? " (limits.request_bytes)"
                                           : " (limits.anonymous_request_bytes)"));
}

Dispatcher::Dispatcher(const RpcSettings& settings, Metrics& metrics)
    : settings_(settings),
      device_data_settings_(TenTimesTheRates(settings)),
      metrics_(metrics),
      limiters_{RateLimiter(settings), RateLimiter(settings),
                RateLimiter(settings), RateLimiter(device_data_settings_),
                RateLimiter(settings), RateLimiter(settings)},
      queues_{{ShapeOf(Queue::kSigning), settings, metrics},
              {ShapeOf(Queue::kAnonymous), settings, metrics},
              {ShapeOf(Queue::kDatabase), settings, metrics},
              {ShapeOf(Queue::kUrgent), settings, metrics},
              {ShapeOf(Queue::kBatch), settings, metrics},
              {ShapeOf(Queue::kSlow), settings, metrics}} {}

Dispatcher::~Dispatcher() { Stop(); }

absl::StatusOr<std::unique_ptr<Dispatcher>> Dispatcher::Create(const Endpoints& endpoints,
                                                               const RpcSettings& settings,
                                                               Metrics& metrics) {
  std::unique_ptr<Dispatcher> dispatcher(new Dispatcher(settings, metrics));
  for (const Endpoint& endpoint : endpoints.endpoints()) {
    RETURN_IF_ERROR(dispatcher->Add(endpoint, endpoints.credential_kinds()));
  }
  dispatcher->dialects_ = endpoints.dialects();
  dispatcher->on_refusal_ = endpoints.on_refusal();
  return dispatcher;
}

absl::Status Dispatcher::Add(const Endpoint& endpoint, const std::vector<CredentialKind*>& kinds) {
  const auto fault = [&](const char* problem) {
    return absl::InternalError(endpoint.name + problem);
  };
  if (const char* problem = FaultOf(endpoint)) return fault(problem);

  auto route = std::make_unique<Route>(endpoint);
  if (endpoint.permission != kAnonymousPermission) {
    const auto serves = [&](const CredentialKind* kind) {
      return kind->Serves(endpoint.permission);
    };
    if (std::ranges::count_if(kinds, serves) != 1)
      return fault(" needs exactly one kind of credential");
    route->credential_kind = *std::ranges::find_if(kinds, serves);
  }
  route->record_latency =
      metrics_.Latency("curvet_call_seconds", "Time from a whole request to its response.",
                       {{"method", endpoint.name}});

  std::unique_ptr<Route>* place = nullptr;
  if (endpoint.route_handler) {
    const size_t space = endpoint.name.find(' ');
    place = &routes_[endpoint.name.substr(space + 1)][endpoint.name.substr(0, space)];
  } else {
    place = &methods_["/curvet.v1." + endpoint.name];
    route->is_stream = endpoint.declared->server_streaming();
    const std::string service(endpoint.declared->service()->full_name());
    if (std::ranges::count(services_, service) == 0) services_.push_back(service);
  }
  return std::exchange(*place, std::move(route)) ? fault(" has two handlers") : absl::OkStatus();
}

absl::StatusOr<Admission> Dispatcher::Admit(const CallHead& head) {
  const auto found = methods_.find(head.path);
  if (found != methods_.end()) return Admit(*found->second, head);
  return Error(absl::StatusCode::kUnimplemented, "UNKNOWN_METHOD", "there is no such method");
}

// A longer pattern sorts after one that it starts with.
const Dispatcher::Routes* Dispatcher::RoutesAt(std::string_view path) const {
  if (const auto exact = routes_.find(path); exact != routes_.end()) return &exact->second;
  const Routes* closest = nullptr;
  for (const auto& [name, routes] : routes_) {
    const std::string_view pattern = name;
    if (pattern.ends_with("/*") && path.starts_with(pattern.substr(0, pattern.size() - 1)))
      closest = &routes;
  }
  return closest;
}

std::vector<std::string> Dispatcher::VerbsAt(std::string_view path) const {
  std::vector<std::string> verbs;
  if (const Routes* routes = RoutesAt(path)) {
    for (const auto& [verb, route] : *routes) {
      verbs.push_back(verb);
      if (verb == "GET") verbs.emplace_back("HEAD");
    }
  }
  return verbs;
}

const Dialect* Dispatcher::DialectAt(std::string_view path) const {
  for (const Dialect& dialect : dialects_) {
    if (path.starts_with(dialect.prefix)) return &dialect;
  }
  return nullptr;
}

absl::StatusOr<Admission> Dispatcher::AdmitRoute(std::string_view verb, const CallHead& head) {
  return Admit(*RoutesAt(head.path)->at(std::string(verb == "HEAD" ? "GET" : verb)), head);
}

absl::StatusOr<Admission> Dispatcher::Admit(Route& route, const CallHead& head) {
  Admission admission{
      &route, std::string(BearerToken(head.authorization)), route.is_stream,
      route.credential_kind ? settings_.request_bytes : settings_.anonymous_request_bytes};
  admission.client = ClientOf(head);
  absl::Status status = CheckHead(admission, head);
  if (status.ok()) return admission;
  Count(route, status.code());
  if (CredentialKind* kind = route.credential_kind) {
    Report(admission, {}, RefusedToToken(status, kind->IdOf(admission.token)));
  }
  return status;
}

absl::Status Dispatcher::CheckHead(Admission& admission, const CallHead& head) {
  const Endpoint& endpoint = admission.route->endpoint;
  const Rate rate = endpoint.policy.rate;
  if (!settings_.has_tls && rate != Rate::kDocument && !head.peer.IsLoopback() &&
      !settings_.IsProxy(head.peer)) {
    return Error(absl::StatusCode::kPermissionDenied, "TLS_REQUIRED",
                 "without TLS, calls must come through one of trusted_proxies");
  }
  if (CredentialKind* kind = admission.route->credential_kind) {
    if (head.is_public && !IsAccountPermission(endpoint.permission)) {
      return Error(absl::StatusCode::kPermissionDenied, "PRIVATE_METHOD",
                   "this method needs an API token, so the public port does not serve it");
    }
    // Without a token the answer needs no database, and the body need not be read.
    if (admission.token.empty()) RETURN_IF_ERROR(kind->Identify("", endpoint.permission).status());
    if (kind->Recognizes(admission.token)) {
      admission.is_stranger = false;
      admission.is_instant = endpoint.policy.is_instant;
      admission.queue = endpoint.policy.queue;
      // A workload gets as many tokens as it likes, which differ only after a dot.
      const std::string_view token = admission.token;
      admission.owner = std::hash<std::string_view>()(token.substr(0, token.find('.')));
      return absl::OkStatus();
    }
  }
  // Anyone can make up a token, so its bearer gets no more of the server than a stranger does.
  admission.owner = admission.client.Site().Hash();
  if (endpoint.voucher) return absl::OkStatus();  // until Submit has the body
  absl::Status status = limiters_[static_cast<int>(rate)].Admit(admission.client, Clock::now());
  if (status.ok() || !endpoint.known_as) return status;
  admission.unless_known = std::move(status);
  return absl::OkStatus();
}

// Each proxy appends its peer, so the list can be believed from the right, up to a stranger.
IpAddress Dispatcher::ClientOf(const CallHead& head) const {
  IpAddress client = head.peer;
  if (!settings_.IsProxy(client)) return client;
  std::vector<std::string> hops = SplitList(head.forwarded_for);
  for (auto hop = hops.rbegin(); hop != hops.rend() && settings_.IsProxy(client); ++hop) {
    std::optional<IpAddress> address = IpAddress::Parse(*hop);
    if (!address) break;
    client = *address;
  }
  return client;
}

void Dispatcher::Submit(Call& call) {
  call.submitted_ = Clock::now();
  Admission& admission = call.admission;
  const absl::Status size = admission.CheckSize(call.request.size());
  if (!size.ok()) return Finish(call, size);
  if (const Endpoint& endpoint = admission.route->endpoint;
      endpoint.voucher && (call.request.size() > kLargestVouchedRequest ||
                           !endpoint.voucher(*call.request_head, call.request))) {
    const absl::Status rate =
        limiters_[static_cast<int>(endpoint.policy.rate)].Admit(admission.client, call.submitted_);
    if (!rate.ok()) return Finish(call, rate);
  }
  // Whether it is from a known client takes no waiting to find out.
  Enqueue(call, admission.unless_known.ok() ? admission.queue : Queue::kSigning);
}

void Dispatcher::Enqueue(Call& call, Queue queue) {
  // A flood that is over the rate counts as one owner.
  const size_t owner = call.admission.unless_known.ok() ? call.admission.owner : 0;
  queues_[static_cast<int>(queue)].Push(owner, call.request.size(),
                                        [this, &call, queue](const absl::Status& refusal) {
                                          refusal.ok() ? Work(call, queue) : Finish(call, refusal);
                                        });
}

void Dispatcher::Work(Call& call, Queue queue) {
  const auto check = [&] { return CheckWanted(call); };
  const Turn turn(PaceOf(queue), check);
  absl::StatusOr<std::string> response;
  Caller caller;
  RefusedItems items;
  try {
    response = Handle(call, caller);
  } catch (const std::exception& exception) {
    response = absl::InternalError(exception.what());
  }
  if (!turn.interruption().ok()) return Finish(call, turn.interruption());
  if (!turn.needed()) {
    for (const absl::Status& item : items.refusals) Report(call.admission, caller, item);
    Report(call.admission, caller, response.status(), &call);
    return Finish(call, std::move(response));
  }
  if (turn.needed() == Turn::kLong) return Enqueue(call, Queue::kBatch);
  Enqueue(call, call.admission.is_stranger ? Queue::kAnonymous : Queue::kDatabase);
}

// A token that Identify refuses has not had its request read. This reads only what costs little.
std::string Dispatcher::KeyNamedBy(const Call& call) const {
  const Endpoint& endpoint = call.admission.route->endpoint;
  if (endpoint.route_handler) {
    const Dialect* dialect = DialectAt(call.request_head->path);
    return dialect && dialect->key_in ? dialect->key_in(*call.request_head) : "";
  }
  if (!endpoint.permission.starts_with("keys.")) return "";
  const pb::Descriptor* type = endpoint.request_prototype->GetDescriptor();
  const auto is_small = [](size_t size) {
    return size <= kLargeRequest ? absl::OkStatus() : absl::OutOfRangeError("");
  };
  if (!is_small(call.request.size()).ok()) {
    return call.encoding == Encoding::kBinary && !call.is_gzipped ? FirstKeyIn(call.request, type)
                                                                  : "";
  }
  const std::string bytes =
      call.is_gzipped ? Gunzip(call.request, is_small).value_or("") : call.request;
  const std::unique_ptr<pb::Message> request(endpoint.request_prototype->New());
  if (!DecodeRequest(*request, bytes, call.encoding, settings_).ok()) return "";
  return FirstKeyIn(request->SerializeAsString(), type);
}

void Dispatcher::Report(const Admission& admission, const Caller& caller,
                        const absl::Status& failure, const Call* call) const {
  if (failure.ok()) return;
  const bool is_denied = caller.has_api_token() && absl::IsPermissionDenied(failure);
  std::string token_id = is_denied ? std::string(caller.id()) : RefusedToken(failure);
  if (token_id.empty()) return;
  std::string key = RefusedKey(failure);
  if (key.empty() && call) key = KeyNamedBy(*call);
  on_refusal_({std::move(token_id), admission.route->endpoint.name, std::move(key),
               ReasonOf(failure), admission.client});
}

absl::Status Dispatcher::CheckWanted(const Call& call) const {
  const Clock::time_point now = Clock::now();
  if (now >= call.deadline) {
    return Error(absl::StatusCode::kDeadlineExceeded, "TIMEOUT", "the call's deadline passed");
  }
  if (now >= give_up_at_.load()) return Stopping();
  // Asking may cost a system call, and a caller seldom leaves within a millisecond.
  if (now - call.submitted_ > std::chrono::milliseconds(1) && call.CallerHasLeft()) {
    return Error(absl::StatusCode::kCancelled, "CANCELLED", "the caller stopped waiting");
  }
  return absl::OkStatus();
}

absl::Status Dispatcher::AdmitIfKnown(Admission& admission, const pb::Message& request) {
  const Endpoint& endpoint = admission.route->endpoint;
  const std::string user = endpoint.known_as(request);
  if (user.empty()) return admission.unless_known;
  if (!admission.unless_known.ok()) {
    if (!limiters_[static_cast<int>(endpoint.policy.rate)].AdmitKnown(user, Clock::now())) {
      return admission.unless_known;
    }
    admission.unless_known = absl::OkStatus();
  }
  RETURN_IF_ERROR(BeforeWaiting());
  limiters_[static_cast<int>(Rate::kLaterStep)].Expect(admission.client, user, Clock::now());
  return absl::OkStatus();
}

absl::StatusOr<std::string> Dispatcher::Handle(Call& call, Caller& caller) {
  RETURN_IF_ERROR(CheckStillWanted());
  const Endpoint& endpoint = call.admission.route->endpoint;
  if (CredentialKind* kind = call.admission.route->credential_kind) {
    ASSIGN_OR_RETURN(caller, kind->Identify(call.admission.token, endpoint.permission));
  }
  caller.address = call.admission.client;
  // The call keeps the bytes that came, since those are what the queues have counted.
  std::string inflated;
  const auto check_size = [&](size_t size) -> absl::Status {
    if (size > kLargestKnownRequest) RETURN_IF_ERROR(call.admission.unless_known);
    RETURN_IF_ERROR(call.admission.CheckSize(size));
    return size > kLargeRequest ? BeforeLongWork() : absl::OkStatus();
  };
  RETURN_IF_ERROR(check_size(call.request.size()));
  if (call.is_gzipped) {
    ASSIGN_OR_RETURN(inflated, Gunzip(call.request, check_size));
  }
  if (endpoint.route_handler) {
    ASSIGN_OR_RETURN(*call.response_head,
                     endpoint.route_handler(caller, *call.request_head, call.request));
    return std::move(call.response_head->body);
  }
  pb::Arena arena;
  pb::Message* request = endpoint.request_prototype->New(&arena);
  std::unique_ptr<pb::Message> response(endpoint.response_prototype->New());
  const absl::Status decoded =
      DecodeRequest(*request, call.is_gzipped ? inflated : call.request, call.encoding, settings_);
  if (!decoded.ok())
    return call.admission.unless_known.ok() ? decoded : call.admission.unless_known;
  if (endpoint.known_as) RETURN_IF_ERROR(AdmitIfKnown(call.admission, *request));
  RETURN_IF_ERROR(endpoint.handler(*response, caller, *request));
  if (endpoint.advance) {
    call.is_idle = !endpoint.advance(*request, *response);
    ASSIGN_OR_RETURN(call.next_request, EncodeResponse(*request, call.encoding));
  }
  return EncodeResponse(*response, call.encoding);
}

Each<std::string> Dispatcher::AnswerAtOnce(const Admission& admission,
                                           std::span<const std::string_view> requests) {
  const Clock::time_point start = Clock::now();
  Each<std::string> answers;
  if (start >= give_up_at_.load()) return answers;
  try {
    // Whatever stops it, the usual path meets it again, and says so.
    HandleAtOnce(admission, requests, answers).IgnoreError();
  } catch (const std::exception& exception) {
    answers.emplace_back(absl::InternalError(exception.what()));
  }
  const Clock::duration taken = Clock::now() - start;
  for (absl::StatusOr<std::string>& answer : answers) Conclude(*admission.route, answer, taken);
  return answers;
}

absl::Status Dispatcher::HandleAtOnce(const Admission& admission,
                                      std::span<const std::string_view> requests,
                                      Each<std::string>& answers) {
  const Turn turn(Turn::kInstant, absl::OkStatus);
  const Endpoint& endpoint = admission.route->endpoint;
  ASSIGN_OR_RETURN(Caller caller, admission.route->credential_kind->Identify(admission.token,
                                                                             endpoint.permission));
  caller.address = admission.client;
  pb::Arena arena;
  std::vector<pb::Message*> messages;
  for (const std::string_view request : requests) {
    pb::Message* message = endpoint.request_prototype->New(&arena);
    if (!admission.CheckSize(request.size()).ok() ||
        !DecodeRequest(*message, request, Encoding::kBinary, settings_).ok()) {
      break;
    }
    messages.push_back(message);
  }
  RefusedItems items;  // as on a stream, whose responses hold their errors
  const auto report_items = [&] {
    for (const absl::Status& item : std::exchange(items.refusals, {}))
      Report(admission, caller, item);
  };
  if (endpoint.together) {
    ASSIGN_OR_RETURN(Each<std::string> all, endpoint.together(caller, messages));
    if (turn.needed()) return absl::OkStatus();
    answers = std::move(all);
    report_items();
    for (const auto& answer : answers) Report(admission, caller, answer.status());
    return absl::OkStatus();
  }
  for (const pb::Message* message : messages) {
    const std::unique_ptr<pb::Message> response(endpoint.response_prototype->New());
    const absl::Status status = endpoint.handler(*response, caller, *message);
    if (turn.needed()) break;
    report_items();
    Report(admission, caller, status);
    answers.push_back(status.ok() ? EncodeResponse(*response, Encoding::kBinary) : status);
  }
  return absl::OkStatus();
}

void Dispatcher::Finish(Call& call, absl::StatusOr<std::string> response) {
  Conclude(*call.admission.route, response, Clock::now() - call.submitted_);
  std::string().swap(call.request);
  call.Finish(std::move(response));
}

void Dispatcher::Conclude(Route& route, absl::StatusOr<std::string>& response,
                          Clock::duration taken) {
  if (!response.ok()) response = ForCaller(response.status());
  Count(route, response.status().code());
  route.record_latency(std::chrono::duration<double>(taken).count());
}

void Dispatcher::CountRefusal(const Admission& admission, const absl::Status& status) {
  Count(*admission.route, status.code());
}

void Dispatcher::Count(Route& route, absl::StatusCode code) {
  auto index = static_cast<size_t>(code);
  std::call_once(route.counter_made.at(index), [&] {
    route.counters[index] = metrics_.Counter(
        "curvet_calls_total", "Calls, by their result.",
        {{"method", route.endpoint.name}, {"code", absl::StatusCodeToString(code)}});
  });
  route.counters[index](1);
}

void Dispatcher::Stop() {
  for (WorkQueue& queue : queues_) queue.Stop();
}

}  // namespace curvet
