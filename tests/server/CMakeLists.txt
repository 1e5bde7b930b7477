find_package(SQLite3 REQUIRED)
curvet_test_program(server_test
  SOURCES access_test.cc devices_test.cc io_faults_test.cc keys_test.cc login_test.cc store_test.cc
  LIBRARIES server_devices server_keys server_login PkgConfig::sodium SQLite::SQLite3)

add_subdirectory(transport)
