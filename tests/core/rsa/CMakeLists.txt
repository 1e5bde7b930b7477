curvet_test_program(rsa_test
  SOURCES rsa_test.cc ../../support/rsa_key.cc
  LIBRARIES OpenSSL::Crypto gmpxx gmp)
