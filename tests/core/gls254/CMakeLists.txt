add_library(gls254_model OBJECT model.cc)
target_link_libraries(gls254_model PUBLIC test_support gmpxx gmp)
# The model works a bit at a time.
set_source_files_properties(model.cc PROPERTIES COMPILE_OPTIONS -O1)

curvet_test_program(gls254_test EVERY_BACK_END
  SOURCES group_test.cc uniform_test.cc
  LIBRARIES gls254_model)
if(NOT is_repeat)
  curvet_test_program(gls254_crrl_test EVERY_BACK_END NOT_QUICK
    SOURCES crrl_test.cc
    LIBRARIES gls254_model test_peers)
endif()
