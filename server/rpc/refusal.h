// Calls that were refused to a token that the server knows.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/ip_address.h"

namespace curvet {

struct RefusedCall {
  std::string token_id;
  std::string method;  // the endpoint's name
  std::string key;     // as the caller spelt it, if the call names one
  std::string reason;
  IpAddress address;
};

// Runs on any thread, I/O threads too, and so may not wait.
using RefusalListener = std::function<void(RefusedCall)>;

// These mark a failure for the dispatcher. No caller sees the marks.
absl::Status RefusedToToken(absl::Status status, std::string_view token_id);
absl::Status RefusedForKey(absl::Status status, std::string_view key);
// Each is empty without its mark.
std::string RefusedToken(const absl::Status& status);
std::string RefusedKey(const absl::Status& status);

// While it lives, it gathers the items of a batch that this thread refuses. Their call succeeds.
class RefusedItems {
 public:
  RefusedItems();
  RefusedItems(const RefusedItems&) = delete;
  ~RefusedItems();

  static void Note(const absl::Status& failure);

  std::vector<absl::Status> refusals;
};

}  // namespace curvet
