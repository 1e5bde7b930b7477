curvet_core_sources(hash_to_curve.c)
