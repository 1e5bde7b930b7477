pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

server_library(command_line SOURCES command_line.cc load_settings.cc near_misses.cc
  PUBLIC server_base
  PRIVATE PkgConfig::toml)
# It runs once, and CLI11 is slow to compile. Not -O0: the linker would give the rest of the server
# this file's copies of std::string's methods.
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_OPTIONS $<IF:$<BOOL:${CURVET_SANITIZE}>,-O0,-O1> SKIP_PRECOMPILE_HEADERS ON)

server_library(program SOURCES maintenance.cc program.cc rotation.cc serve.cc
  PUBLIC server_access
  PRIVATE nlohmann_json::nlohmann_json server_command_line server_transport)
foreach(library server_command_line server_program)
  target_compile_definitions(${library} PRIVATE CURVET_VERSION="${PROJECT_VERSION}")
endforeach()

add_executable(curvetd curvetd.cc)
target_link_libraries(curvetd PRIVATE
  server_curves server_devices server_keys server_login server_oidc server_program server_vault
  server_wiping_heap)

if(TARGET server_pin AND TARGET server_password)
  add_executable(curvet-pin-issuer pin_issuer.cc)
  target_link_libraries(curvet-pin-issuer PRIVATE server_pin server_program server_wiping_heap)

  # For tests/e2e/pin/left-out.test.mjs: curvetd without that method's line and its library.
  file(READ curvetd.cc program)
  string(REGEX REPLACE "[^\n]*PinModule[^\n]*" "" program "${program}")
  string(REPLACE "login/modules.h" "login/password/module.h" program "${program}")
  file(CONFIGURE OUTPUT without_pins.cc CONTENT "@program@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS curvetd.cc)
  add_executable(curvetd-without-pins EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/without_pins.cc)
  target_link_libraries(curvetd-without-pins PRIVATE
    server_curves server_devices server_keys server_oidc server_password server_program server_vault)
endif()
