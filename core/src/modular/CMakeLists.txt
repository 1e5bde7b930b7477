curvet_core_sources(divsteps.c kronecker.c stepwise.c x86_64/hop.S)
