// An error in the forms that the three protocols share.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace curvet {

struct ErrorDetail {
  std::string type;  // "google.rpc.ErrorInfo"
  std::string binary;
  std::string json;
};

// An ErrorInfo, then a RetryInfo if the status has a retry delay.
std::vector<ErrorDetail> DetailsOf(const absl::Status& status);

// A google.rpc.Status, for the grpc-status-details-bin trailer.
std::string SerializedStatus(const absl::Status& status);

}  // namespace curvet
