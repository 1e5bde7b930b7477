add_library(curvet_core STATIC)
add_library(curvet::core ALIAS curvet_core)
set_target_properties(curvet_core PROPERTIES OUTPUT_NAME curvet C_STANDARD 11 C_EXTENSIONS OFF)
target_include_directories(curvet_core PUBLIC include PRIVATE src)
target_compile_options(curvet_core PRIVATE
  "$<$<COMPILE_LANGUAGE:C>:-ffreestanding;-Wshadow;-Wvla;-Wmissing-prototypes>")
target_compile_definitions(curvet_core PUBLIC
  $<$<BOOL:${CURVET_CHECKED}>:CURVET_CHECKED> $<$<BOOL:${CURVET_LIMB32}>:CURVET_LIMB32>)

# curvet_core_sources(FILE...) adds sources to the core. Those in an x86_64/, armv6m/ or wasm/
# folder are built for that target only; src/base/arch.h makes the same choice for the headers.
function(curvet_core_sources)
  set(files ${ARGN})
  if(CURVET_LIMB32 OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    list(FILTER files EXCLUDE REGEX "(^|/)x86_64/")
  endif()
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "armv6m")
    list(FILTER files EXCLUDE REGEX "(^|/)armv6m/")
  endif()
  if(NOT CURVET_WASM_SIMD)
    list(FILTER files EXCLUDE REGEX "(^|/)wasm/")
  endif()
  if(files)
    target_sources(curvet_core PRIVATE ${files})
  endif()
endfunction()

add_subdirectory(src/aead)
add_subdirectory(src/base)
add_subdirectory(src/modular)
add_subdirectory(src/hash)
add_subdirectory(src/curve9767)
add_subdirectory(src/curve25519)
add_subdirectory(src/protocols)
