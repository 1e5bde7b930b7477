// The methods that the server offers, whatever the protocol.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/errors.h"

namespace google::protobuf {
class Message;
}

namespace curvet {

class Caller;

// Each queue has its own threads and bound, so that one kind of work cannot starve another.
enum class Queue {
  kSigning,    // short work on the processor, and reads
  kAnonymous,  // the steps of a login or sign-up, and OPRFs; they may wait for the disk
  kSlow,       // key generation, imports and administrators' writes
};

class Cancellation {
 public:
  // Whether the caller has gone, or its deadline has passed.
  virtual bool IsCancelled() const = 0;

 protected:
  ~Cancellation() = default;
};

struct Method {
  using Message = google::protobuf::Message;

  std::string name;  // "SigningService/Sign"
  Queue queue;
  const Message* request_prototype;
  const Message* response_prototype;
  std::function<absl::Status(Message& response, const Caller&, const Message& request,
                             const Cancellation&)>
      handler;
};

class MethodTable {
 public:
  // Serves curvet.v1.`name` with a member function, const or not, of one of these forms:
  //
  //   absl::StatusOr<Response> Handle(const Caller&, const Request&);
  //   absl::StatusOr<Response> Handle(const Caller&, const Request&, const Cancellation&);
  //
  // Handlers run on many threads at once, after the method's permission has been checked. If the
  // method is a bidirectional stream, each request is checked and handled like a call of its own
  // and gets one response, in order; an error ends the stream. `service` must outlive the server.
  template <class Service, class Handler>
  void Add(std::string_view name, Queue queue, Service* service, Handler handler) {
    using Request = typename decltype(TypesOf(handler))::Request;
    using Response = typename decltype(TypesOf(handler))::Response;
    auto call = [service, handler](Method::Message& response, const Caller& caller,
                                   const Method::Message& message,
                                   const Cancellation& cancellation) -> absl::Status {
      const auto& request = static_cast<const Request&>(message);
      auto& typed_response = static_cast<Response&>(response);
      if constexpr (std::is_invocable_v<Handler, Service*, const Caller&, const Request&>) {
        ASSIGN_OR_RETURN(typed_response, (service->*handler)(caller, request));
      } else {
        ASSIGN_OR_RETURN(typed_response, (service->*handler)(caller, request, cancellation));
      }
      return absl::OkStatus();
    };
    methods_.push_back({std::string(name), queue, &Request::default_instance(),
                        &Response::default_instance(), call});
  }

  const std::vector<Method>& methods() const { return methods_; }

 private:
  template <class In, class Out>
  struct Types {
    using Request = In;
    using Response = Out;
  };
  template <class Service, class In, class Out, class... Rest>
  static Types<In, Out> TypesOf(absl::StatusOr<Out> (Service::*)(const Caller&, const In&,
                                                                 Rest...));
  template <class Service, class In, class Out, class... Rest>
  static Types<In, Out> TypesOf(absl::StatusOr<Out> (Service::*)(const Caller&, const In&, Rest...)
                                    const);

  std::vector<Method> methods_;
};

}  // namespace curvet
