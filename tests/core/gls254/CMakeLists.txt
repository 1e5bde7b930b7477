set(sources group_test.cc model.cc uniform_test.cc)
set(libraries gmpxx gmp)
# The other builds would each compile the Rust peers again.
if(NOT CURVET_LIMB32 AND NOT CURVET_SANITIZE)
  list(APPEND sources crrl_test.cc)
  list(APPEND libraries peers)
endif()
curvet_test_program(gls254_test EVERY_BACK_END SOURCES ${sources} LIBRARIES ${libraries})
# The model works a bit at a time.
set_source_files_properties(model.cc PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
