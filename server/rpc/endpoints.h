// The methods and routes that a program offers, whatever the protocol.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/errors.h"
#include "rpc/caller.h"
#include "rpc/http.h"
#include "rpc/refusal.h"

namespace google::protobuf {
class Message;
class MethodDescriptor;
}  // namespace google::protobuf

namespace curvet {

// Each queue has its own threads and bound, so that one kind of work cannot starve another.
// A call that turns out to need more time than its queue allows moves on: see Turn.
enum class Queue {
  kSigning,    // short work on the processor, from caches
  kAnonymous,  // strangers' calls, such as the steps of a login; they may wait for the database
  kDatabase,   // reads and small writes
  kUrgent,     // revoking and disabling
  kBatch,      // long work on the processor
  kSlow,       // key generation, imports and administrators' writes
};

// Each class has its own buckets, so that a flood of starts cannot keep a login that has started
// from finishing.
enum class Rate {
  kByToken,     // for all that needs a token. Only tokens that the server does not know are limited
  kFirstStep,   // starts a flow
  kLaterStep,   // any other step of a login
  kDeviceData,  // a device's messages and reports, which may come ten times as fast
  kWorkload,    // a workload's login, which a flood of users' logins must not stop
  kDocument,    // the same for everyone, and so served without TLS too
};

struct Policy {
  Queue queue;
  Rate rate = Rate::kByToken;
  bool is_instant = false;  // A small request is tried first where it arrives: see AnswerAtOnce.
};

inline constexpr Policy kInstant = {Queue::kSigning, Rate::kByToken, true};
inline constexpr Policy kQuick = {Queue::kSigning};
inline constexpr Policy kSlow = {Queue::kSlow};
inline constexpr Policy kWaitsForDisk = {Queue::kDatabase};
inline constexpr Policy kUrgent = {Queue::kUrgent};
inline constexpr Policy kBatch = {Queue::kBatch};
inline constexpr Policy kFirstStep = {Queue::kAnonymous, Rate::kFirstStep};
inline constexpr Policy kLaterStep = {Queue::kAnonymous, Rate::kLaterStep};
inline constexpr Policy kDeviceData = {Queue::kAnonymous, Rate::kDeviceData};
inline constexpr Policy kWorkloadLogin = {Queue::kAnonymous, Rate::kWorkload};
inline constexpr Policy kDocument = {Queue::kAnonymous, Rate::kDocument};

// How the routes of someone else's protocol, whose paths start with `prefix`, differ from ours.
struct Dialect {
  std::string prefix;
  std::string token_header;  // which may stand in for `authorization`
  HttpResponse (*refusal)(const HttpRequest&, const absl::Status&);
  bool is_public = false;  // The public port serves it too, and its routes answer CORS themselves.
  std::string (*key_in)(const HttpRequest&) = nullptr;  // for the record of a refusal
};

// An error is answered in Connect's JSON form, or in that of its path's dialect.
using RouteHandler = std::function<absl::StatusOr<HttpResponse>(const Caller&, const HttpRequest&,
                                                                std::string_view body)>;

// Whether a request shows a secret that this server has issued, be it live or not. It runs on an
// I/O thread, and may read no database.
using Voucher = std::function<bool(const HttpRequest&, std::string_view body)>;

// One outcome for each of several requests.
template <class T>
using Each = std::vector<absl::StatusOr<T>>;

// A method or a route.
struct Endpoint {
  using Message = google::protobuf::Message;

  std::string name;  // "SigningService/Sign", or "GET /.well-known/jwks.json"
  std::string permission;
  Policy policy;

  RouteHandler route_handler = nullptr;
  Voucher voucher = nullptr;

  // The rest is a method's.
  const google::protobuf::MethodDescriptor* declared = nullptr;  // null if it is not in the API
  const Message* request_prototype = nullptr;
  const Message* response_prototype = nullptr;
  std::function<absl::Status(Message& response, const Caller&, const Message& request)> handler =
      nullptr;
  std::function<std::string(const Message& request)> known_as = nullptr;  // see ReserveForKnown
  std::function<bool(Message& request, const Message& response)> advance = nullptr;  // see Follow
  std::function<absl::StatusOr<Each<std::string>>(const Caller&, const std::vector<Message*>&)>
      together = nullptr;  // see Together
};

// Handlers run on many threads at once, after the permission has been checked. They, and all else
// that is added here, must outlive the dispatcher.
class Endpoints {
 public:
  // Serves curvet.v1.`name` with a member function, const or not, of this form:
  //
  //   absl::StatusOr<Response> Handle(const Caller&, const Request&);
  //
  // Its .proto file gives the permission. If the method is a bidirectional stream, each request is
  // checked and handled like a call of its own and gets one response, in order; an error ends the
  // stream.
  template <class Service, class Handler>
  void Rpc(std::string_view name, Policy policy, Service* service, Handler handler) {
    using Request = typename decltype(TypesOf(handler))::Request;
    using Response = typename decltype(TypesOf(handler))::Response;
    Endpoint& method = AddMethod(name, policy);
    method.request_prototype = &Request::default_instance();
    method.response_prototype = &Response::default_instance();
    method.handler = [service, handler](Endpoint::Message& response, const Caller& caller,
                                        const Endpoint::Message& message) -> absl::Status {
      ASSIGN_OR_RETURN(static_cast<Response&>(response),
                       (service->*handler)(caller, static_cast<const Request&>(message)));
      return absl::OkStatus();
    };
  }

  // For a kInstant method that has just been added. `handler` answers one caller's requests that
  // wait together, as the method's own would answer each. If it fails as a whole, that one does.
  template <class Service, class Request, class Response>
  void Together(Service* service, absl::StatusOr<Each<Response>> (Service::*handler)(
                                      const Caller&, const std::vector<const Request*>&)) {
    endpoints_.back().together =
        [service, handler](
            const Caller& caller,
            const std::vector<Endpoint::Message*>& messages) -> absl::StatusOr<Each<std::string>> {
      std::vector<const Request*> requests(messages.size());
      for (size_t i = 0; i < messages.size(); i++) requests[i] = static_cast<Request*>(messages[i]);
      ASSIGN_OR_RETURN(const Each<Response> responses, (service->*handler)(caller, requests));
      Each<std::string> encoded;
      encoded.reserve(responses.size());
      for (const absl::StatusOr<Response>& each : responses) {
        each.ok() ? encoded.emplace_back(each->SerializeAsString())
                  : encoded.emplace_back(each.status());
      }
      return encoded;
    };
  }

  // For the first step of a login that has just been added. `known_as` names the user whose known
  // client sends a request, or gives "". It may read no database. Those users have a share of the
  // rate that no flood can take.
  template <class Request>
  void ReserveForKnown(std::function<std::string(const Request&)> known_as) {
    endpoints_.back().known_as = [known_as =
                                      std::move(known_as)](const Endpoint::Message& request) {
      return known_as(static_cast<const Request&>(request));
    };
  }

  // For a method that has just been added, and whose responses are a stream. Each is checked and
  // handled like a call of its own. `advance` makes of the request the next one, and says whether
  // the response holds news. If not, the next comes after a pause, and few of those are sent.
  template <class Request, class Response>
  void Follow(bool (*advance)(Request&, const Response&)) {
    endpoints_.back().advance = [advance](Endpoint::Message& request,
                                          const Endpoint::Message& response) {
      return advance(static_cast<Request&>(request), static_cast<const Response&>(response));
    };
  }

  // Serves a path on the HTTP port, with the admission, queues and metrics of a method. A pattern
  // that ends in "/*" takes each path below it that has no closer route. GET serves HEAD too.
  // What `voucher` passes is under no rate: one application's server asks for all of its users.
  void Route(std::string_view verb, std::string_view pattern, std::string_view permission,
             Policy policy, RouteHandler handler, Voucher voucher = nullptr);

  void Speak(Dialect dialect) { dialects_.push_back(std::move(dialect)); }
  void Accept(CredentialKind& kind) { credential_kinds_.push_back(&kind); }
  void OnRefusal(RefusalListener listener) { on_refusal_ = std::move(listener); }

  const std::vector<Endpoint>& endpoints() const { return endpoints_; }
  const std::vector<Dialect>& dialects() const { return dialects_; }
  const std::vector<CredentialKind*>& credential_kinds() const { return credential_kinds_; }
  const RefusalListener& on_refusal() const { return on_refusal_; }

 private:
  template <class In, class Out>
  struct Types {
    using Request = In;
    using Response = Out;
  };
  template <class Service, class In, class Out>
  static Types<In, Out> TypesOf(absl::StatusOr<Out> (Service::*)(const Caller&, const In&));
  template <class Service, class In, class Out>
  static Types<In, Out> TypesOf(absl::StatusOr<Out> (Service::*)(const Caller&, const In&) const);

  Endpoint& AddMethod(std::string_view name, Policy policy);

  std::vector<Endpoint> endpoints_;
  std::vector<Dialect> dialects_;
  std::vector<CredentialKind*> credential_kinds_;
  RefusalListener on_refusal_ = [](const RefusedCall&) {};
};

}  // namespace curvet
