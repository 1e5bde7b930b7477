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

// Takes a repeated field of strings or bytes.
template <typename Strings>
std::vector<std::string_view> ViewsOf(const Strings& strings) {
  return {strings.begin(), strings.end()};
}

}  // namespace curvet
