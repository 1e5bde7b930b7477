# Settings for building curvet by itself. A project that embeds the core keeps its own.

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_compile_options(-fstack-protector-strong)
  add_link_options(-Wl,-z,relro,-z,now,-z,noexecstack)
endif()

# A C++ target compiles in a fraction of the time as one file. So the private names in it must differ.
function(compile_as_one_file target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")
if(CURVET_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()

if(CURVET_SANITIZE)
  # C++ is left unoptimised because that halves the time to build it.
  add_compile_options($<IF:$<COMPILE_LANGUAGE:C>,-O1,-O0> -g1 -fsanitize=address,undefined
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()

if(CURVET_FUZZ)
  # Since version 18, clang names some templates otherwise than the gcc that built Abseil.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link;-fclang-abi-compat=17>")
endif()

# gcc 12's optimiser gives these falsely, inside the moves of std::string and absl::StatusOr.
set(false_warnings -Wno-array-bounds -Wno-maybe-uninitialized -Wno-restrict
                   -Wno-stringop-overflow -Wno-stringop-overread)
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:${false_warnings}>")
# clang 19 gives this inside gcc 12's std::stable_sort.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
