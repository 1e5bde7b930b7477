find_package(GTest REQUIRED)

# Nothing here is built by default: name `unit_tests`, `curvet_bench` or one program.
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
add_custom_target(unit_tests)
add_custom_target(quick_tests)

# A build that only repeats the tests leaves out the emulated Cortex-M0+ and the Rust peers.
if(CURVET_LIMB32 OR CURVET_SANITIZE OR CMAKE_CROSSCOMPILING)
  set(is_repeat ON)
endif()

# Test code is not timed, and builds twice as fast without optimisation.
add_library(test_support STATIC support/main.cc support/bytes.cc support/uniformity.cc
  support/vectors.cc)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/core/src)
target_compile_options(test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_link_libraries(test_support PUBLIC curvet::core GTest::gmock nlohmann_json::nlohmann_json)
if(CURVET_SANITIZE)
  # No fuzzer runs test code, and ASan sees its null pointers. Checking them is slow to compile.
  target_compile_options(test_support PUBLIC -fno-sanitize=null,vptr
                         $<$<BOOL:${CURVET_FUZZ}>:-fno-sanitize=fuzzer-no-link>)
  target_compile_definitions(test_support PUBLIC CURVET_SANITIZE)
endif()

# curvet_test_program(NAME [EVERY_BACK_END] [NOT_QUICK] SOURCES FILE... [LIBRARIES TARGET...])
# A program is in `quick_tests`, and its runs have the label `quick`, unless it is NOT_QUICK.
# One that needs Rust or Go must be.
function(curvet_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 test "EVERY_BACK_END;NOT_QUICK" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${test_LIBRARIES})
  compile_as_one_file(${name})
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  if(NOT test_NOT_QUICK)
    add_dependencies(quick_tests ${name})
    set_tests_properties(${name} PROPERTIES LABELS quick)
  endif()
  if(test_EVERY_BACK_END AND NOT CURVET_LIMB32 AND NOT CMAKE_CROSSCOMPILING)
    curvet_test_again(${name} portable)
  endif()
endfunction()

# curvet_test_again(NAME BACK_END) runs a test program once more, in the same tier.
function(curvet_test_again name back_end)
  add_test(NAME ${name}.${back_end} COMMAND ${name} --gtest_brief=1
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name}.${back_end} PROPERTIES ENVIRONMENT CURVET_CPU=${back_end})
  get_test_property(${name} LABELS labels)
  if(labels)
    set_tests_properties(${name}.${back_end} PROPERTIES LABELS "${labels}")
  endif()
endfunction()

# The device library is for smaller processors, and its test takes minutes under emulation.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(device)
endif()
add_subdirectory(m0)

add_subdirectory(core/base)
add_subdirectory(core/bls12_381)
add_subdirectory(core/curve9767)
add_subdirectory(core/curve25519)
add_subdirectory(core/gls254)
add_subdirectory(core/hash)
add_subdirectory(core/maps)
add_subdirectory(core/modular)
add_subdirectory(core/protocols)
add_subdirectory(core/rsa)

if(TARGET curvet_research AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(peers/circl)
  add_subdirectory(research)
endif()

if(CURVET_SERVICE)
  add_subdirectory(server)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(peers)
  add_subdirectory(bench)
endif()
