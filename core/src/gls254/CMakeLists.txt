curvet_core_sources(constants.c keys.c portable.c scalar.c uniform.c x86_64/clmul.c)
