pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto>=2.0)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(curvet_cli ${sources})
set_target_properties(curvet_cli PROPERTIES OUTPUT_NAME curvet)
compile_as_one_file(curvet_cli)
target_include_directories(curvet_cli PRIVATE .)
target_compile_definitions(curvet_cli PRIVATE CURVET_VERSION="${PROJECT_VERSION}")
# The CLI waits for the server, not for itself, and CLI11 compiles in half the time this way.
set_source_files_properties(main.cc PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(curvet_cli PRIVATE
  absl::str_format curvet::device server_text curvet_native curvet_proto
  nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::mosquitto PkgConfig::sodium
  PkgConfig::utf8proc server_wiping_heap)

# The devices against which the end-to-end tests run the bridge.
add_executable(curvet-mqtt-fleet EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/fleet/fleet.c)
target_link_libraries(curvet-mqtt-fleet PRIVATE
  curvet::device PkgConfig::mosquitto PkgConfig::sodium)
