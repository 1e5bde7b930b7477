#include "curve25519/x86_64/lanes_ifma.h"

enum { FEWEST_LANES = 2 }; /* that are faster than one product at a time */

#define MUL_MANY curvet_edwards25519_mul_many_ifma
#include "curve25519/x86_64/mul.inc"
