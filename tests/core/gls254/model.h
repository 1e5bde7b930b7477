// GLS254 from its definition: bit-serial fields, and the chord-and-tangent law on (x, y), which
// covers the neutral and T. It shares no formula and no generated constant with the core.
#pragma once

#include <gmpxx.h>

#include <optional>

#include "support/bytes.h"

namespace curvet::test::gls254_model {

struct Element {
  __extension__ using Half = unsigned __int128;
  Half c0 = 0, c1 = 0;
  bool operator==(const Element&) const = default;
};

inline constexpr Element kOne{1, 0}, kA{0, 1};

Element operator+(Element a, Element b);
Element operator*(Element a, Element b);
Element operator/(Element a, Element b);
Element Parse(const char* c0_hex, const char* c1_hex);
Element Load(const uint8_t bytes[32]);
Bytes Store(Element a);

struct Affine {
  Element x, y;
  bool operator==(const Affine&) const = default;
};

using Point = std::optional<Affine>;  // empty for the neutral

Point FromLambda(Element x, Element lambda);
Point Generator();
Point Torsion();
mpz_class Order();
mpz_class Mu();

Point Negate(const Point& p);
Point Add(const Point& p, const Point& q);
Point Multiply(const mpz_class& k, const Point& p);
Bytes Compress(const Point& p);

// The Shallue-van de Woestijne map.
Point Map(Element u);
// Every u that the map sends to q.
std::vector<Element> Preimages(const Point& q);
// f(u) + f(v), and its part in the subgroup.
Point Sum(const Bytes& encoded);
Bytes Decode(const Bytes& encoded);

// For 0 <= k < 2^256.
Bytes Scalar(const mpz_class& k);

}  // namespace curvet::test::gls254_model
