// What a request of Vault's API holds. Its clients are loose about form: a number or a boolean may
// be a string, and null is the same as absent. So every value is kept as text.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/limits.h"
#include "rpc/http.h"

namespace curvet::vault {

class Options {
 public:
  using Names = std::initializer_list<std::string_view>;

  // From the query, and from a body that is empty, null or a JSON object. Only `batch_input` may
  // hold more than one value: a list of objects.
  static absl::StatusOr<Options> Of(const HttpRequest& request, std::string_view body,
                                    const Limits& limits);

  // Refuses any other option by its name, unless it is empty, false or 0 and so asks for nothing.
  // `name` passes too: clients send it, and the path's counts.
  absl::Status Only(Names honoured) const;

  bool Has(std::string_view name) const { return values_.contains(name); }
  // These give `otherwise`, or nothing, for an option that is absent or empty.
  std::string_view Text(std::string_view name, std::string_view otherwise = {}) const;
  absl::StatusOr<uint32_t> Number(std::string_view name, uint32_t otherwise = 0) const;
  absl::StatusOr<std::optional<bool>> Flag(std::string_view name) const;
  absl::StatusOr<std::string> Bytes(std::string_view name) const;  // from base64

  const std::optional<std::vector<Options>>& batch() const { return batch_; }

 private:
  class Parser;

  absl::Status Add(std::string name, std::string&& value);

  std::map<std::string, std::string, std::less<>> values_;
  std::optional<std::vector<Options>> batch_;
};

// INVALID_ARGUMENT, for an option or a value that Vault has and curvet lacks.
absl::Status NotHonoured(std::string_view what, std::string_view hint = {});

// The parts of a path between its slashes, with their escapes undone.
std::vector<std::string> SegmentsOf(const std::string& path);

}  // namespace curvet::vault
