#include <algorithm>

#include "bench/harness.h"
#include "peers/peers.h"
#include "support/integers.h"

extern "C" {
#include "modular/divsteps.h"

// Elements are six limbs in Montgomery form.
bool blst_fp_is_square(const limb* x);
void blst_fp_inverse(limb* r, const limb* x);
}

namespace curvet::bench {
namespace {

using test::Limbs;
using test::ToLimbs;

mpz_class Bls12381Prime() {
  const mpz_class x("-d201000000010000", 16), x2 = x * x;
  return (x - 1) * (x - 1) * (x2 * x2 - x2 + 1) / 3 + x;
}

struct Field {
  explicit Field(const mpz_class& prime) : p(prime), bits(test::BitLength(p)) {
    test::Random random(bits);
    for (size_t i = 0; i < Contest().inputs; i++) {
      const mpz_class& x = integers.emplace_back(test::Uniform(random, bits) % p);
      elements.push_back(ToLimbs(x, bits));
      symbols.push_back(mpz_legendre(x.get_mpz_t(), p.get_mpz_t()));
    }
  }

  mpz_class p;
  size_t bits;
  std::vector<mpz_class> integers;
  std::vector<Limbs> elements;
  std::vector<int> symbols;
};

Contest Symbols(const mpz_class& p, const char* peer, int (*symbol)(const Field&, size_t),
                decltype(&curvet_divsteps_jacobi) jacobi = curvet_divsteps_jacobi) {
  const Field field(p);
  return {
      .peer = peer,
      .ours =
          [field, jacobi, m = ToLimbs(p, field.bits)](size_t i) {
            limb scratch[DIVSTEPS_SCRATCH(1024)];
            return jacobi(field.elements[i].data(), m.data(), field.bits, scratch) ==
                   field.symbols[i];
          },
      .theirs = [field, symbol](size_t i) { return symbol(field, i) == field.symbols[i]; },
  };
}

const Row kKronecker255("x86/modular/kronecker_255", [] {
  return Symbols((mpz_class(1) << 255) - 19, "crrl legendre", [](const Field& field, size_t i) {
    return peer_crrl_legendre_25519(field.elements[i].data());
  });
});

int BlstSymbol(const Field& field, size_t i) {
  return blst_fp_is_square(field.elements[i].data()) ? 1 : -1;
}

const Row kKronecker381("x86/modular/kronecker_381",
                        [] { return Symbols(Bls12381Prime(), "blst is_square", BlstSymbol); });

const Row kFullPrecision("x86/modular/kronecker_381_full_precision", [] {
  return Symbols(Bls12381Prime(), "blst is_square", BlstSymbol, curvet_divsteps_jacobi_stepwise);
});

const Row kKronecker1024("x86/modular/kronecker_1024", [] {
  test::Random random(1);
  mpz_class p = test::Uniform(random, 1024) | mpz_class(1) << 1023;
  mpz_nextprime(p.get_mpz_t(), p.get_mpz_t());
  return Symbols(p, "GMP mpz_jacobi, variable time", [](const Field& field, size_t i) {
    return mpz_jacobi(field.integers[i].get_mpz_t(), field.p.get_mpz_t());
  });
});

const Row kInverse381("x86/modular/inverse_381", [] {
  const Field field(Bls12381Prime());
  const mpz_class r2 = (mpz_class(1) << 768) % field.p;
  std::vector<Limbs> inverses;
  for (mpz_class x : field.integers) {
    mpz_invert(x.get_mpz_t(), x.get_mpz_t(), field.p.get_mpz_t());
    inverses.push_back(ToLimbs(x * r2 % field.p, 381));
  }
  return Contest{
      .peer = "blst inverse",
      .ours =
          [field, inverses, m = ToLimbs(field.p, 381), a = ToLimbs(r2, 381)](size_t i) {
            limb r[LIMBS_FOR(381)], scratch[DIVSTEPS_SCRATCH(381)];
            curvet_divsteps_divide(r, a.data(), field.elements[i].data(), m.data(), 381, scratch);
            return std::ranges::equal(r, inverses[i]);
          },
      .theirs =
          [field, inverses](size_t i) {
            limb r[LIMBS_FOR(381)];
            blst_fp_inverse(r, field.elements[i].data());
            return std::ranges::equal(r, inverses[i]);
          },
  };
});

}  // namespace
}  // namespace curvet::bench
