// What src/*.rs export. The archive also holds all of blst's C API.
#pragma once

#include <cstdint>

extern "C" {

// The Legendre symbol of x, in little-endian words, modulo 2^255 - 19.
int32_t peer_crrl_legendre_25519(const uint64_t x[4]);

// `point` is libsecp256k1's opaque form of a public key.
bool peer_secp256k1_ellswift_decode(uint8_t point[64], const uint8_t bytes[64]);
bool peer_secp256k1_ellswift_encode(uint8_t bytes[64], const uint8_t point[64],
                                    const uint8_t random[32]);
}
