// Unary calls by the Connect protocol and by gRPC-Web.
#pragma once

#include "transport/http.h"

namespace curvet {

class Dispatcher;

// Connect's JSON form of an error, which the plain HTTP routes use too.
HttpResponse ConnectError(const absl::Status& status);

// The request's content type chooses the protocol. `headers` are added to the response.
HttpReply BeginHttpCall(const HttpRequest& request, Dispatcher& dispatcher, HttpHeaders headers);

}  // namespace curvet
