// Curve9767's public functions on the back end under test, as expressions.
#pragma once

#include <gtest/gtest.h>

#include "curve9767/support.h"
#include "m0/back_end.h"

namespace curvet::test {

using Point = curvet_curve9767_point;
using Scalar = curvet_curve9767_scalar;

inline constexpr const char* kNeutral =
    "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f";

inline Bytes Encode(const Point& a) {
  Bytes out(32);
  RUN(curvet_curve9767_point_encode, out, &a);
  return out;
}

inline Bytes Encode(const Scalar& a) {
  Bytes out(32);
  RUN(curvet_curve9767_scalar_encode, out, &a);
  return out;
}

inline Point DecodePoint(const Bytes& in) {
  Point r;
  EXPECT_EQ(RUN(curvet_curve9767_point_decode, &r, in), CURVET_OK);
  return r;
}

inline Scalar DecodeScalar(const Bytes& in) {
  Scalar r;
  EXPECT_EQ(RUN(curvet_curve9767_scalar_decode, &r, in), CURVET_OK);
  return r;
}

inline Point Generator() { return DecodePoint(Bytes(32)); }

inline Point Add(Point a, const Point& b) {
  RUN(curvet_curve9767_point_add, &a, &a, &b);
  return a;
}

inline Point Negate(Point a) {
  RUN(curvet_curve9767_point_neg, &a, &a);
  return a;
}

inline Point Multiply(Point a, const Scalar& k) {
  RUN(curvet_curve9767_point_mul, &a, &a, &k);
  return a;
}

inline Point MultiplyGenerator(const Scalar& k) {
  Point r;
  RUN(curvet_curve9767_point_mulgen, &r, &k);
  return r;
}

inline curvet_curve9767_pinned_key Pin(const Bytes& public_key) {
  curvet_curve9767_pinned_key pinned;
  EXPECT_EQ(RUN(curvet_curve9767_pin_vartime, &pinned, public_key), CURVET_OK);
  return pinned;
}

struct KeyPair {
  explicit KeyPair(const Bytes& seed) {
    RUN(curvet_curve9767_keygen, &key, public_key, seed, seed.size());
  }

  Bytes Sign(const Bytes& digest) const {
    Bytes signature(64);
    RUN(curvet_curve9767_sign, signature, &key, kOid, digest, digest.size());
    return signature;
  }

  curvet_curve9767_private_key key;
  Bytes public_key = Bytes(32);
};

// Verifies both ways, which must agree.
class Verifier {
 public:
  explicit Verifier(const Bytes& public_key) : public_key_(public_key), pinned_(Pin(public_key)) {}

  curvet_status operator()(const Bytes& signature, const Bytes& digest,
                           const char* oid = kOid) const {
    const curvet_status status =
        RUN(curvet_curve9767_verify_vartime, signature, public_key_, oid, digest, digest.size());
    EXPECT_EQ(RUN(curvet_curve9767_verify_pinned_vartime, signature, &pinned_, oid, digest,
                  digest.size()),
              status);
    return status;
  }

 private:
  Bytes public_key_;
  curvet_curve9767_pinned_key pinned_;
};

}  // namespace curvet::test
