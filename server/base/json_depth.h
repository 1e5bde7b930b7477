#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace curvet {

// How deeply the text nests, without parsing it.
inline uint64_t JsonDepth(std::string_view json) {
  int64_t depth = 0, deepest = 0;
  bool in_string = false;
  for (size_t i = 0; i < json.size(); i++) {
    char c = json[i];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') i++;
    if (!in_string && (c == '{' || c == '[')) deepest = std::max(deepest, ++depth);
    if (!in_string && (c == '}' || c == ']')) depth--;
  }
  return deepest;
}

}  // namespace curvet
