/* The messages of RFC 9807, and the steps that both roles take. */
#ifndef CURVET_PROTOCOLS_OPAQUE_COMMON_H
#define CURVET_PROTOCOLS_OPAQUE_COMMON_H

#include "curvet/hmac.h"
#include "curvet/opaque.h"
#include "protocols/oprf/common.h"

enum { NONCE_SIZE = 32, SEED_SIZE = 32, HASH_SIZE = CURVET_SHA512_SIZE };

/* These structs hold only bytes, so they have no padding and may lie over any buffer. */
typedef struct CURVET_MAY_ALIAS {
  uint8_t evaluated[RISTRETTO_BYTES];
  uint8_t server_public_key[RISTRETTO_BYTES];
} opaque_response;

typedef struct {
  uint8_t nonce[NONCE_SIZE];
  uint8_t tag[HASH_SIZE];
} opaque_envelope;

typedef struct CURVET_MAY_ALIAS {
  uint8_t client_public_key[RISTRETTO_BYTES];
  uint8_t masking_key[HASH_SIZE];
  opaque_envelope envelope;
} opaque_record;

typedef struct CURVET_MAY_ALIAS {
  uint8_t blinded[RISTRETTO_BYTES];
  uint8_t nonce[NONCE_SIZE];
  uint8_t key_share[RISTRETTO_BYTES];
} opaque_ke1;

typedef struct {
  uint8_t server_public_key[RISTRETTO_BYTES];
  opaque_envelope envelope;
} opaque_credentials;

typedef struct CURVET_MAY_ALIAS {
  uint8_t evaluated[RISTRETTO_BYTES];
  uint8_t masking_nonce[NONCE_SIZE];
  opaque_credentials masked;
  uint8_t nonce[NONCE_SIZE];
  uint8_t key_share[RISTRETTO_BYTES];
  uint8_t mac[HASH_SIZE];
} opaque_ke2;

/* What the key schedule gives. The first two fields are the server's stored state. */
typedef struct CURVET_MAY_ALIAS {
  uint8_t ke3[HASH_SIZE];
  uint8_t session_key[HASH_SIZE];
  uint8_t server_mac[HASH_SIZE];
} opaque_keys;

_Static_assert(sizeof(opaque_response) == CURVET_OPAQUE_RESPONSE_SIZE, "no padding");
_Static_assert(sizeof(opaque_record) == CURVET_OPAQUE_RECORD_SIZE, "no padding");
_Static_assert(sizeof(opaque_ke1) == CURVET_OPAQUE_KE1_SIZE, "no padding");
_Static_assert(sizeof(opaque_ke2) == CURVET_OPAQUE_KE2_SIZE, "no padding");

/* The three Diffie-Hellman results: of the two key shares; of the client's with the server's key;
 * of the client's key with the server's share. */
typedef struct {
  uint8_t results[3][RISTRETTO_BYTES];
} opaque_triple;

/* Copies `given`, which may be NULL, with the public keys in place of empty identities.
 * Returns false if a field is too long. */
CURVET_MUST_USE bool curvet_opaque_bind(curvet_opaque_binding *binding,
                                        const curvet_opaque_binding *given,
                                        const uint8_t client_public_key[RISTRETTO_BYTES],
                                        const uint8_t server_public_key[RISTRETTO_BYTES]);

/* One block of HKDF-Expand, with `first` and then `second` as its info. */
void curvet_opaque_expand(uint8_t out[HASH_SIZE], const curvet_hmac_sha512_state *keyed,
                          const uint8_t *first, size_t first_len, const uint8_t *second,
                          size_t second_len);

/* The private key of DeriveDiffieHellmanKeyPair. */
void curvet_opaque_derive_key(scalar *r, const uint8_t seed[SEED_SIZE]);

/* Masks or unmasks, in place. */
void curvet_opaque_mask(opaque_credentials *credentials, const uint8_t masking_key[HASH_SIZE],
                        const uint8_t nonce[NONCE_SIZE]);

/* The key schedule. The MAC in `ke2` is not read. */
void curvet_opaque_schedule(opaque_keys *keys, const opaque_triple *triple,
                            const curvet_opaque_binding *binding, const opaque_ke1 *ke1,
                            const opaque_ke2 *ke2);

#endif
