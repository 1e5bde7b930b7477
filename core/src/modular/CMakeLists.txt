curvet_core_sources(
  divsteps.c kronecker.c modulus.c ring.c stepwise.c
  x86_64/adx.c x86_64/hop.S x86_64/ifma.c x86_64/wide.S
)
