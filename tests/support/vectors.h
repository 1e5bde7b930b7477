// Published test vectors, read in place from ../shared/vectors. Tests run in the repository's root.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "support/bytes.h"

// Skips only when the whole folder is absent. A missing file inside it is a failure.
#define SKIP_WITHOUT_VECTORS()                                  \
  if (!std::filesystem::exists(::curvet::test::VectorPath(""))) \
  GTEST_SKIP() << "../shared/vectors is absent"

namespace curvet::test {

std::filesystem::path VectorPath(const std::string& relative);

// A read-only JSON value. It spares each test the time to compile a JSON library, and throws on a
// missing member or an empty list, so that a loop over vectors cannot pass by running no case.
class Vector {
 public:
  static Vector Load(const std::string& relative);

  Vector operator[](const char* member) const;
  bool Has(const char* member) const;
  bool IsNull() const;
  size_t Size() const;
  std::vector<Vector> Items() const;

  std::string Text() const;
  Bytes Hex() const { return FromHex(Text()); }
  int64_t Number() const;
  bool Bool() const;

 private:
  explicit Vector(std::shared_ptr<const nlohmann::json> value) : value_(std::move(value)) {}

  std::shared_ptr<const nlohmann::json> value_;
};

}  // namespace curvet::test
