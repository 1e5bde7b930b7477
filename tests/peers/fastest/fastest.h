// What src/lib.rs exports. Each function says whether it succeeded. No `message` may be NULL.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

// AWS-LC's lowest level, without the allocations of its EVP calls. `key` is the seed and then the
// public key, as in libsodium; AWS-LC has no call that keeps an expanded or a parsed key.
bool peer_aws_lc_ed25519_sign(uint8_t signature[64], const uint8_t key[64], const uint8_t* message,
                              size_t size);
bool peer_aws_lc_ed25519_verify(const uint8_t signature[64], const uint8_t public_key[32],
                                const uint8_t* message, size_t size);
bool peer_aws_lc_x25519(uint8_t secret[32], const uint8_t key[32], const uint8_t point[32]);

// A new key, which the caller keeps for good.
const void* peer_aws_lc_p256_key();
// SHA-256 and ECDSA. The signature is DER, which gives its own size.
bool peer_aws_lc_p256_sign(uint8_t signature[72], const void* key, const uint8_t* message,
                           size_t size);

// dalek's `verify`, which is quicker than its `verify_strict`.
bool peer_dalek_ed25519_verify(const uint8_t signature[64], const uint8_t public_key[32],
                               const uint8_t* message, size_t size);
// A decompressed key, which the caller keeps for good; NULL if the bytes are none.
const void* peer_dalek_ed25519_parse(const uint8_t public_key[32]);
bool peer_dalek_ed25519_verify_parsed(const uint8_t signature[64], const void* key,
                                      const uint8_t* message, size_t size);
}
