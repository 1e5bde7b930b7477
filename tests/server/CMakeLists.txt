curvet_test_program(server_test
  SOURCES access_test.cc devices_test.cc keys_test.cc login_test.cc store_test.cc
  LIBRARIES server_devices server_keys server_login PkgConfig::sodium)

add_subdirectory(transport)
