curvet_core_sources(
  cyclotomic.c fp.c fp12.c fp2.c g1.c g2.c gt.c kernels.c pairing.c scalar.c
  constants/field.c constants/generator_lines.c
  signatures/aggregate.c signatures/batch.c signatures/keys.c signatures/suite.c signatures/verify.c
  x86_64/kernels.S
)
