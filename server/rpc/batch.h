// What the handlers of batches share.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "base/turn.h"
#include "rpc/endpoints.h"
#include "rpc/item_error.h"

namespace curvet {

// `result` has the fields `response` and `error`.
template <typename Result, typename Response>
void SetResult(Result* result, absl::StatusOr<Response> response) {
  if (response.ok()) {
    *result->mutable_response() = *std::move(response);
  } else {
    SetItemError(result->mutable_error(), response.status());
  }
}

// Answers each of the batch's `requests` by itself, with a handler as Endpoints::Rpc takes.
template <typename Response, typename Request, typename Service, typename Handler>
absl::StatusOr<Response> AnswerEach(const Caller& caller, const Request& batch, Service* service,
                                    Handler handler) {
  Response response;
  for (const auto& request : batch.requests()) {
    RETURN_IF_ERROR(BeforeLongWork());
    SetResult(response.add_results(), (service->*handler)(caller, request));
  }
  return response;
}

// Takes a repeated field of strings or bytes.
template <typename Strings>
std::vector<std::string_view> ViewsOf(const Strings& strings) {
  return {strings.begin(), strings.end()};
}

}  // namespace curvet
