curvet_test_program(modular_test EVERY_BACK_END
  SOURCES divsteps_test.cc ring_test.cc
  LIBRARIES gmpxx gmp)
