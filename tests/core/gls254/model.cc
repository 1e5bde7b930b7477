#include "core/gls254/model.h"

#include <array>
#include <cstring>
#include <stdexcept>

namespace curvet::test::gls254_model {
namespace {

using Half = Element::Half;

constexpr Half kTop = Half{1} << 127;
constexpr Element kB{1 | 1 << 27, 0};

Half Times(Half a, Half b) {
  Half product = 0;
  for (; b != 0; b >>= 1) {
    product ^= a & -(b & 1);
    a <<= 1;
    a ^= (kTop | Half{1} << 63 | 1) & -(a >> 127);
  }
  return product;
}

Half Inverse(Half a) {
  Half power = 1;
  for (int i = 1; i < 127; i++) {
    a = Times(a, a);
    power = Times(power, a);
  }
  return power;
}

bool Trace(Element a) { return (a.c1 & 1) != 0; }

// The root of y^2 + y = c with an even y0, by one sum over c's powers instead of two half-traces.
Element SolveQuadratic(Element c) {
  const auto square = [](Half a) { return Times(a, a); };
  Half term = c.c0 ^ square(square(c.c0 ^ c.c1)) ^ square(c.c1), y0 = 0;
  for (int i = 0; i < 32; i++) {
    y0 ^= term;
    term = square(square(square(square(term))));
  }
  const Element y{y0, square(y0) ^ y0 ^ c.c0 ^ c.c1};
  if (y * y + y != c || (y0 & 1) != 0) throw std::logic_error("the model found no root");
  return y;
}

const std::array<Element, 3>& Factors() {
  static const Element t{2, 0}, n = kOne + t + t * t;
  static const std::array factors{t / n, (kOne + t) / n, t * (kOne + t) / n};
  return factors;
}

}  // namespace

Element operator+(Element a, Element b) { return {a.c0 ^ b.c0, a.c1 ^ b.c1}; }

Element operator*(Element a, Element b) {
  const Half top = Times(a.c1, b.c1);
  return {Times(a.c0, b.c0) ^ top, Times(a.c0, b.c1) ^ Times(a.c1, b.c0) ^ top};
}

Element operator/(Element a, Element b) {
  const Element conjugate{b.c0 ^ b.c1, b.c1};
  return a * conjugate * Element{Inverse((b * conjugate).c0), 0};
}

Element Parse(const char* c0_hex, const char* c1_hex) {
  Element a;
  for (uint8_t byte : FromHex(c0_hex)) a.c0 = a.c0 << 8 | byte;
  for (uint8_t byte : FromHex(c1_hex)) a.c1 = a.c1 << 8 | byte;
  return a;
}

Element Load(const uint8_t bytes[32]) {
  Half halves[2];
  std::memcpy(halves, bytes, 32);
  return {halves[0] & ~kTop, halves[1] & ~kTop};
}

Bytes Store(Element a) {
  Bytes bytes(32);
  std::memcpy(bytes.data(), &a, 32);
  return bytes;
}

Point FromLambda(Element x, Element lambda) { return Affine{x, x * (lambda + x)}; }

Point Generator() {
  return Affine{Parse("5e0b72a98520f5a2d203cd2e4a5ae839", "71b98581f8673a759639bbc43b8d797b"),
                Parse("3adacc9b694b43db1d0cb95bee9d4c31", "3c8194e0263521c800c63ff2d65c6505")};
}

Point Torsion() { return Affine{{}, {1 | Half{1} << 45 | Half{1} << 77, 0}}; }

mpz_class Order() {
  return mpz_class("0x200000000000000000000000000000003f1a47dedc1a1dad3cbde37cf43a8cf5");
}

mpz_class Mu() {
  return mpz_class("0x17e6d0d00f54bc939f58bdda363fe4991eefadf1fae163fc1b8487fc89a1f614");
}

Point Negate(const Point& p) { return p ? Point(Affine{p->x, p->x + p->y}) : p; }

Point Add(const Point& p, const Point& q) {
  if (!p || !q) return p ? p : q;
  if (p == Negate(q)) return {};
  const Element slope = p == q ? p->x + p->y / p->x : (p->y + q->y) / (p->x + q->x);
  const Element x = slope * slope + slope + p->x + q->x + kA;
  return Affine{x, slope * (p->x + x) + x + p->y};
}

Point Multiply(const mpz_class& k, const Point& p) {
  Point result;
  for (char bit : k.get_str(2)) {
    result = Add(result, result);
    if (bit == '1') result = Add(result, p);
  }
  return result;
}

Bytes Compress(const Point& p) {
  if (!p) return Bytes(32);
  const Element lambda = p->x + p->y / p->x;
  return Store(lambda * lambda + kA);
}

Point Map(Element u) {
  for (const Element& factor : Factors()) {
    const Element x = factor * (u * u + u + kA), g = x + kA + kB / (x * x);
    if (!Trace(g)) return Affine{x, x * SolveQuadratic(g)};
  }
  throw std::logic_error("the model found no point");
}

std::vector<Element> Preimages(const Point& q) {
  std::vector<Element> found;
  if (!q) return found;
  for (const Element& factor : Factors()) {
    const Element c = q->x / factor + kA;
    if (Trace(c)) continue;
    const Element u = SolveQuadratic(c);
    if (Map(u) == q) found.insert(found.end(), {u, u + kOne});
  }
  return found;
}

Point Sum(const Bytes& encoded) { return Add(Map(Load(&encoded[0])), Map(Load(&encoded[32]))); }

Bytes Decode(const Bytes& encoded) {
  const Point sum = Sum(encoded);
  return Compress(!sum || Trace(sum->x) ? sum : Add(sum, Torsion()));
}

Bytes Scalar(const mpz_class& k) {
  Bytes bytes(32);
  mpz_export(bytes.data(), nullptr, -1, 1, 0, 0, k.get_mpz_t());
  return bytes;
}

}  // namespace curvet::test::gls254_model
