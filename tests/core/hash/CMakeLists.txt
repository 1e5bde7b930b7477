curvet_test_program(hash_test EVERY_BACK_END
  SOURCES argon2_test.cc chacha20poly1305_test.cc digest_test.cc
  LIBRARIES argon2 OpenSSL::Crypto PkgConfig::sodium)
