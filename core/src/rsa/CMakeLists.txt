curvet_core_sources(crt.c key.c padding.c)
