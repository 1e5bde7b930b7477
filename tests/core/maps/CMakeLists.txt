curvet_test_program(maps_test EVERY_BACK_END
  SOURCES elligator_swift_test.cc sec2_test.cc swiftec_test.cc
  LIBRARIES gmpxx gmp m0_machine)
curvet_test_on_m0(maps_test)
