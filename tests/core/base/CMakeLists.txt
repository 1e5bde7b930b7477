curvet_test_program(base_test SOURCES base_test.cc)
