curvet_core_sources(expand.c hmac.c keccak.c sha256.c sha3.c sha512.c)
