// The store's one encoding of a list of values: each is its length in 4 bytes, then its bytes.
// Numbers, flags and times take 8 bytes. All is big-endian.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <variant>

#include "absl/time/time.h"
#include "base/byte_strings.h"

namespace curvet::store {

using Field = std::variant<int64_t, std::string_view, absl::Time>;
using Fields = std::initializer_list<Field>;

Secret Encode(Fields fields);

// Reads what Encode wrote, after it has been authenticated. Past the end, every field is empty or
// 0, so a later version may add fields there.
class FieldReader {
 public:
  explicit FieldReader(std::string_view encoded) : rest_(encoded) {}

  std::string_view Bytes();
  int64_t Int();
  bool done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace curvet::store
