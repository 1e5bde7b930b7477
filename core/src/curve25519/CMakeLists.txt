curvet_core_sources(
  comb.c constants.c ed25519.c edwards.c field.c generator.c hash_to_curve.c montgomery.c
  ristretto.c ristretto_api.c scalar.c uniform.c x25519.c
  armv6m/field_linear.S armv6m/field_product.S armv7em/field.S
  x86_64/adx.S x86_64/ladder_adx.c x86_64/ladder_ifma.c x86_64/look_up_avx2.c
  x86_64/mul_avx2.c x86_64/mul_ifma.c x86_64/mulgen_avx2.c x86_64/mulgen_ifma.c
  x86_64/scalar_adx.S)
