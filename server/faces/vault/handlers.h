// The handlers of Vault's paths, and what they share.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "access/workloads/login.h"
#include "faces/vault/options.h"
#include "keys/module.h"

namespace curvet::vault {

using Json = nlohmann::json;
using Reply = absl::StatusOr<HttpResponse>;

inline constexpr const char* kTokenHeader = "x-vault-token";

struct Call {
  const KeyParts& parts;
  WorkloadLogin& workloads;
  Host& host;
  const Caller& caller;
  const HttpRequest& request;
  std::vector<std::string> path;  // what the route's * stands for
  Options options;

  // Fails unless `path` has a key's name at `place`, and at most `more` segments after it.
  absl::StatusOr<std::string_view> KeyName(size_t place, size_t more) const;
  std::string_view Segment(size_t place) const {
    return place < path.size() ? path[place] : std::string_view();
  }
};

// Refuses those that would change the reply.
absl::Status CheckHeaders(const HttpRequest& request);
absl::Status UnsupportedPath();

inline std::string Rfc3339(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", time, absl::UTCTimeZone());
}

HttpResponse Bare(const Json& body, int status = 200);
// `value` is the reply's member `data`, or `auth`.
HttpResponse Wrapped(const Json& value, int status = 200, std::string_view member = "data");
HttpResponse Refusal(const HttpRequest& request, const absl::Status& status);

struct BatchForm {
  Options::Names item_options;
  const Json* blank = nullptr;   // the members that every result has
  bool fails_with_item = false;  // its status is then 400, or `partial_failure_response_code`
};

// Gives `answer` each item of the batch, or without one the call's own options. A fault that is not
// one item's, such as a missing key, fails the whole call.
Reply AnswerItems(const Call& call, const BatchForm& form,
                  absl::FunctionRef<absl::StatusOr<Json>(const Options&)> answer);

// system.cc
Reply Health(Call& call);
Reply SealStatus(Call& call);
Reply Leader(Call& call);
Reply LogIn(Call& call);
Reply LookUpToken(Call& call);
Reply RenewToken(Call& call);

// keys.cc
Reply ListKeys(Call& call);
Reply ReadKey(Call& call);
Reply WriteKey(Call& call);  // creates, rotates or configures
Reply DeleteKey(Call& call);
Reply ExportKey(Call& call);

// signing.cc
Reply Sign(Call& call);
Reply Verify(Call& call);
Reply ComputeHmac(Call& call);

// encryption.cc
Reply Encrypt(Call& call);
Reply Decrypt(Call& call);
Reply Rewrap(Call& call);
Reply MakeDataKey(Call& call);

}  // namespace curvet::vault
