curvet_test_program(curve25519_test EVERY_BACK_END
  SOURCES ristretto255_test.cc x25519_test.cc ../protocols/opaque_test.cc ../protocols/oprf_test.cc
  LIBRARIES PkgConfig::sodium)
