add_library(device_test_server STATIC test_server.cc)
target_include_directories(device_test_server PUBLIC ..)
target_link_libraries(device_test_server PUBLIC curvet::device)

curvet_test_program(device_test
  SOURCES link_test.cc rig.cc storage_test.cc
  LIBRARIES device_test_server)
