// The public functions, with their outputs first filled with something other than zeros.
#pragma once

#include <gtest/gtest.h>

#include "core/gls254/model.h"
#include "curvet/sha3.h"

extern "C" {
#include "gls254/back_end.h"
}

namespace curvet::test::gls254_model {

inline Bytes Mulgen(const Bytes& scalar, curvet_status expected = CURVET_OK) {
  Bytes product(32, 1);
  EXPECT_EQ(curvet_gls254_mulgen(product.data(), scalar.data()), expected);
  return product;
}

inline Bytes Mul(const Bytes& point, const Bytes& scalar, curvet_status expected = CURVET_OK) {
  Bytes product(32, 1);
  EXPECT_EQ(curvet_gls254_mul(product.data(), point.data(), scalar.data()), expected);
  return product;
}

inline Bytes Join(std::initializer_list<Bytes> parts) {
  Bytes joined;
  for (const Bytes& part : parts) joined.insert(joined.end(), part.begin(), part.end());
  return joined;
}

inline Bytes Shake256(const Bytes& input) {
  Bytes digest(32);
  curvet_shake256(digest.data(), digest.size(), input.data(), input.size());
  return digest;
}

}  // namespace curvet::test::gls254_model
