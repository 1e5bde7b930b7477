curvet_core_sources(exchange.c field.c hash_to_curve.c uniform.c x86_64/adx.S)
