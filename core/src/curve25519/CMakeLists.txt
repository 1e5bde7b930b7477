curvet_core_sources(
  constants.c edwards.c field.c montgomery.c ristretto.c ristretto_api.c scalar.c x25519.c)
