/* The twin of gf_reduce. `factor` holds -1/p mod 2^32, or a multiple of it to scale as well. */
.macro REDUCE x, factor, p
  muls \x, \factor
  lsrs \x, \x, #16
  muls \x, \p
  lsrs \x, \x, #16
  adds \x, #1
.endm
