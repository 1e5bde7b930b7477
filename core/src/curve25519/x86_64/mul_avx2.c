#include "curve25519/x86_64/lanes_avx2.h"

enum { FEWEST_LANES = 4 }; /* that are faster than one product at a time */

#define MUL_MANY curvet_edwards25519_mul_many_avx2
#include "curve25519/x86_64/mul.inc"
