// What src/*.rs export. The archive also holds all of blst's C API.
#pragma once

#include <cstdint>

extern "C" {

// The Legendre symbol of x, in little-endian words, modulo 2^255 - 19.
int32_t peer_crrl_legendre_25519(const uint64_t x[4]);

// A NULL point is the generator. False if it does not decode; the neutral does.
bool peer_crrl_gls254_mul(uint8_t product[32], const uint8_t* point, const uint8_t scalar[32]);

// opaque-ke's server. Its setup is the OPRF seed, the private key and any public key; NULL if not.
const void* peer_opaque_ke_setup(const uint8_t bytes[128]);
bool peer_opaque_ke_start_login(uint8_t state[128], uint8_t ke2[320], const void* setup,
                                const uint8_t record[192], const uint8_t ke1[96],
                                const uint8_t credential_id[16], const uint8_t seed[32]);
bool peer_opaque_ke_finish_login(uint8_t session_key[64], const uint8_t state[128],
                                 const uint8_t ke3[64]);

// `point` is libsecp256k1's opaque form of a public key.
bool peer_secp256k1_ellswift_decode(uint8_t point[64], const uint8_t bytes[64]);
bool peer_secp256k1_ellswift_encode(uint8_t bytes[64], const uint8_t point[64],
                                    const uint8_t random[32]);
}
