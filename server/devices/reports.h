#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

namespace curvet::devices {

struct Report {
  std::string device_id;
  uint64_t counter = 0;
  std::string_view payload;  // within the input
};

// One result for each report. Those that are accepted are durably marked as seen, in one commit.
absl::StatusOr<std::vector<absl::StatusOr<Report>>> VerifyReports(
    store::Store& store, std::span<const std::string_view> reports);

}  // namespace curvet::devices
