curvet_core_sources(constants.c keys.c portable.c scalar.c uniform.c x86_64/clmul.c)

# GCC otherwise emits each product whole, and the multiplier idles during its reduction.
set_source_files_properties(x86_64/clmul.c TARGET_DIRECTORY curvet_core PROPERTIES
  COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
