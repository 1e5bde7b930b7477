// secp256k1 and P-256 in GMP's integers, and between those and the core's types.
#pragma once

#include <gtest/gtest.h>

#include "curvet/secp256k1.h"
#include "m0/back_end.h"
#include "support/integers.h"
#include "support/vectors.h"

extern "C" {
#include "secp256k1/maps.h"
}

namespace curvet::test::maps {

struct Curve {
  mpz_class p, a, b;

  mpz_class Reduce(const mpz_class& x) const { return (x % p + p) % p; }
  mpz_class YSquared(const mpz_class& x) const { return Reduce((x * x + a) * x + b); }

  mpz_class Power(const mpz_class& x, const mpz_class& exponent) const {
    mpz_class r;
    mpz_powm(r.get_mpz_t(), x.get_mpz_t(), exponent.get_mpz_t(), p.get_mpz_t());
    return r;
  }

  mpz_class Inverse(const mpz_class& x) const { return Power(x, -1); }
  mpz_class Root(const mpz_class& x) const { return Power(x, (p + 1) / 4); }
  bool HasX(const mpz_class& x) const {
    return mpz_legendre(YSquared(x).get_mpz_t(), p.get_mpz_t()) == 1;
  }
};

inline const mpz_class kTwoTo256 = mpz_class(1) << 256;
inline const Curve kSecp256k1{kTwoTo256 - (mpz_class(1) << 32) - 977, 0, 7};

inline Bytes To32Bytes(const mpz_class& x) {
  const Bytes marked = ToBytes(kTwoTo256 + x);
  return {marked.begin() + 1, marked.end()};
}

inline Bytes Compressed(const mpz_class& x, bool odd) {
  return ToBytes((odd ? 3 : 2) * kTwoTo256 + x);
}
inline mpz_class XOf(const Bytes& point) { return ToInteger(point) % kTwoTo256; }

inline fe Element(const mpz_class& x) {
  fe element;
  std::ranges::copy(ToLimbs(x, FE_BITS), element.v);
  return element;
}

inline mpz_class Integer(const fe& element) {
  return ToInteger(Limbs(element.v, element.v + FE_LIMBS));
}

inline Bytes Decode(const Bytes& encoded) {
  Bytes point(CURVET_SECP256K1_POINT_SIZE);
  curvet_secp256k1_uniform_decode(point.data(), encoded.data());
  return point;
}

}  // namespace curvet::test::maps
