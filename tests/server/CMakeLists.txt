find_package(SQLite3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS
     access/*.cc devices/*.cc identity/*.cc keys/*.cc password/*.cc store/*.cc)
curvet_test_program(server_test SOURCES ${sources}
  LIBRARIES server_devices server_keys server_password server_program server_workloads
            PkgConfig::sodium SQLite::SQLite3)
# It takes longest, so it starts first.
set_tests_properties(server_test PROPERTIES COST 100)
# keys_test.cc flips a bit of an RSA key on its way into the core.
target_link_options(server_test PRIVATE LINKER:--wrap=curvet_rsa_sign_pkcs1)

# These need no database.
file(GLOB sources CONFIGURE_DEPENDS rpc/*.cc transport/*.cc)
generate_messages(sources ${CMAKE_CURRENT_SOURCE_DIR}/rpc probe.proto)
curvet_test_program(transport_test SOURCES ${sources} LIBRARIES server_transport gRPC::grpc++)
target_include_directories(transport_test SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
