/* Brings in the field, the points and SwiftEC for y^2 = x^3 + 7. */
#include "curvet/secp256k1.h"
#include "secp256k1/constants.h"
#include "secp256k1/field.h"
#include "secp256k1/maps.h"

#define fe_mul curvet_secp256k1_fe_mul
#define fe_sqr_run curvet_secp256k1_fe_sqr_run
#include "weierstrass/field256.inc"

static inline void fe_mul_3b(fe *r, const fe *a) { fe_mul(r, a, &THREE_B); }

#include "weierstrass/points.inc"
#include "weierstrass/points_a0.inc"
#include "weierstrass/sec1.inc"
#include "weierstrass/swiftec.inc"

static inline void read_pair(fe pair[2], const uint8_t encoded[CURVET_SECP256K1_UNIFORM_SIZE]) {
  for (size_t i = 0; i < 2; i++) (void)fe_read(&pair[i], encoded + i * FE_SIZE);
}
