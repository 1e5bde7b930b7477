curvet_test_program(bls12_381_test EVERY_BACK_END
  SOURCES field_test.cc groups_test.cc signatures_test.cc vectors_test.cc
  LIBRARIES gmpxx gmp)
