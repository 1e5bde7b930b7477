curvet_core_sources(cpace.c noise.c suite.c suite_curve9767.c suite_x25519.c wire.c)
