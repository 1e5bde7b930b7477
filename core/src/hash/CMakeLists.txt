curvet_core_sources(
  argon2.c argon2_block.c blake2b.c expand.c hmac.c keccak.c sha256.c sha3.c sha512.c
  wasm/argon2_simd.c
  x86_64/argon2_avx2.c
)
