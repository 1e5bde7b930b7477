#include "curvet/kronecker.h"
#include "harness.h"
#include "modular/divsteps.h"
#include "modular/ring.h"

static void fill_modulus(integer* m, size_t bits) {
  fill_secret(m, bits / 8);
  m->w[0] |= 1;
  m->w[LIMBS_FOR(bits) - 1] |= (limb)1 << (LIMB_BITS - 1);
}

CASE(modular_divsteps, CURVET_CPU_ADX) {
  for (size_t bits = 256; bits <= 384; bits += 128) {
    integer m, x, r, a = {{1}};
    limb scratch[DIVSTEPS_SCRATCH(384)];
    fill_modulus(&m, bits);
    fill_secret(&x, bits / 8);
    mark_secret(&a, sizeof a);
    EXPECT(curvet_divsteps_divide(r.w, a.w, x.w, m.w, bits, scratch) ^
               curvet_divsteps_divide_stepwise(r.w, a.w, x.w, m.w, bits, scratch),
           0);
    EXPECT(curvet_divsteps_jacobi(x.w, m.w, bits, scratch) -
               curvet_divsteps_jacobi_stepwise(x.w, m.w, bits, scratch),
           0);
  }
}

CASE(modular_kronecker, CURVET_CPU_ADX) {
  uint8_t a[CURVET_KRONECKER_MAX_SIZE], n[300];
  bool negative[2] = {true, false};
  int symbol;
  fill_secret(a, sizeof a);
  fill_secret(n, sizeof n);
  mark_secret(negative, sizeof negative);
  EXPECT_OK(curvet_kronecker(&symbol, a, sizeof a, negative[0], n, sizeof n, negative[1]));
}

/* Every kernel once; the RSA cases cover the exponentiation that strings them together. */
CASE(modular_ring, CURVET_CPU_ADX | CURVET_CPU_IFMA) {
  static modulus moduli[2];
  static residue table[RING_TABLE_SIZE];
  for (size_t bits = 1024; bits <= MODULUS_MAX_BITS; bits += MODULUS_BLOCK_BITS) {
    integer x[2];
    for (size_t i = 0; i < 2; i++) {
      fill_modulus(&x[i], bits);
      curvet_modulus_init(&moduli[i], &x[i], bits, bits - 1);
    }
    for (size_t count = 1; count <= 2; count++) {
      residue_ring r;
      residue a, b;
      limb index[2];
      fill_secret(x, sizeof x);
      fill_secret(index, sizeof index);
      curvet_ring_init(&r, moduli, count);
      curvet_ring_enter(&a, x, &r);
      curvet_ring_power_public(&table[0], &a, 3, &r);
      r.back_end->lookup(&b, table, index, &r);
      curvet_ring_leave(x, &b, &r);
    }
  }
}
