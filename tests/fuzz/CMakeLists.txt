# Constant-time arithmetic has no comparison for the fuzzer to learn from, and tracing them is slow.
target_compile_options(curvet_core PRIVATE
  "$<$<COMPILE_LANGUAGE:C>:-fsanitize=fuzzer-no-link;-fno-sanitize-coverage=trace-cmp>")
target_compile_options(curvet_device PRIVATE -fsanitize=fuzzer-no-link)

find_package(GTest REQUIRED)

set(cli ${PROJECT_SOURCE_DIR}/clients/cli)
file(GLOB targets CONFIGURE_DEPENDS *.cc)
# The CLI is a program and not a library, and frames.cc stands in for its gRPC client.
set(borrowed ${cli}/device/csv.cc ${cli}/device/enrollment_csv.cc ${cli}/device/relay.cc ${cli}/io.cc
    ${cli}/ssh/protocol.cc ${cli}/../native/input.cc ${cli}/../pkcs11/objects.cc
    ${PROJECT_SOURCE_DIR}/server/faces/vault/options.cc ${PROJECT_SOURCE_DIR}/server/faces/oidc/uris.cc
    ${PROJECT_SOURCE_DIR}/server/faces/oidc/web.cc)
set(rig ../device/flash.cc ../device/rig.cc ../device/test_server.cc ../support/bytes.cc)
add_executable(curvet_fuzz ${targets} ${borrowed} ${rig})

# Each group is compiled as one file, which reads its library headers once.
set_target_properties(curvet_fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${targets} PROPERTIES UNITY_GROUP fuzz_targets)
set_source_files_properties(${borrowed} PROPERTIES UNITY_GROUP cli)
set_source_files_properties(${rig} PROPERTIES UNITY_GROUP rig)

target_include_directories(curvet_fuzz PRIVATE ${PROJECT_SOURCE_DIR} ${cli} ..)
target_include_directories(curvet_fuzz SYSTEM PRIVATE ${p11_INCLUDE_DIRS})
target_compile_definitions(curvet_fuzz PRIVATE CURVET_FUZZ_KEYS="${CMAKE_CURRENT_SOURCE_DIR}/keys")
target_link_options(curvet_fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(curvet_fuzz PRIVATE
  curvet::device GTest::gtest nlohmann_json::nlohmann_json server_command_line server_devices
  server_framing server_workloads)
