// The field of 2^255 - 19 in GMP, to check the core against.
#pragma once

#include <algorithm>

#include "support/integers.h"

extern "C" {
#include "curve25519/constants.h"
#include "curve25519/uniform.h"
}

namespace curvet::test::curve25519 {

inline mpz_class Prime() { return (mpz_class(1) << 255) - 19; }

inline mpz_class Mod(const mpz_class& x, const mpz_class& m = Prime()) { return (x % m + m) % m; }

inline mpz_class Inverse(const mpz_class& x, const mpz_class& m = Prime()) {
  mpz_class inverse;
  return mpz_invert(inverse.get_mpz_t(), x.get_mpz_t(), m.get_mpz_t()) != 0 ? inverse : 0;
}

inline int Legendre(const mpz_class& x) {
  return mpz_legendre(Mod(x).get_mpz_t(), Prime().get_mpz_t());
}

// To and from an `fe` or a `scalar`, with no reduction.
template <typename Number = fe>
Number Make(const mpz_class& x) {
  Number number;
  std::ranges::copy(ToLimbs(x, 256), number.limbs);
  return number;
}

template <typename Number>
mpz_class Raw(const Number& number) {
  return ToInteger(Limbs(std::begin(number.limbs), std::end(number.limbs)));
}

inline mpz_class Value(const fe& element) { return Mod(Raw(element)); }

inline Bytes LittleEndian(const mpz_class& x, size_t size = 32) {
  Bytes bytes = ToBytes(x);
  std::ranges::reverse(bytes);
  bytes.resize(size);
  return bytes;
}

inline Bytes EncodeEdwards(const edwards_point& point) {
  Bytes bytes(32);
  curvet_edwards25519_encode(bytes.data(), &point);
  return bytes;
}

}  // namespace curvet::test::curve25519
