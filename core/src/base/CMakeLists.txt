curvet_core_sources(base.c cpu.c)
