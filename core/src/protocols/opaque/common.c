#include "protocols/opaque/common.h"

#include "base/bytes.h"

bool curvet_opaque_bind(curvet_opaque_binding *binding, const curvet_opaque_binding *given,
                        const uint8_t client_public_key[RISTRETTO_BYTES],
                        const uint8_t server_public_key[RISTRETTO_BYTES]) {
  *binding = given != NULL ? *given : (curvet_opaque_binding){0};
  if (binding->client_identity_len == 0) {
    binding->client_identity = client_public_key;
    binding->client_identity_len = RISTRETTO_BYTES;
  }
  if (binding->server_identity_len == 0) {
    binding->server_identity = server_public_key;
    binding->server_identity_len = RISTRETTO_BYTES;
  }
  return binding->context_len <= CURVET_OPAQUE_MAX_INPUT_SIZE &&
         binding->client_identity_len <= CURVET_OPAQUE_MAX_INPUT_SIZE &&
         binding->server_identity_len <= CURVET_OPAQUE_MAX_INPUT_SIZE;
}

void curvet_opaque_expand(uint8_t out[HASH_SIZE], const curvet_hmac_sha512_state *keyed,
                          const uint8_t *first, size_t first_len, const uint8_t *second,
                          size_t second_len) {
  curvet_hmac_sha512_state hmac = *keyed;
  curvet_hmac_sha512_update(&hmac, first, first_len);
  curvet_hmac_sha512_update(&hmac, second, second_len);
  curvet_hmac_sha512_update(&hmac, LITERAL("\x01"));
  curvet_hmac_sha512_final(out, &hmac);
}

void curvet_opaque_derive_key(scalar *r, const uint8_t seed[SEED_SIZE]) {
  curvet_oprf_derive_scalar(r, CURVET_OPRF_MODE_OPRF, seed,
                            LITERAL("OPAQUE-DeriveDiffieHellmanKeyPair"));
}

void curvet_opaque_mask(opaque_credentials *credentials, const uint8_t masking_key[HASH_SIZE],
                        const uint8_t nonce[NONCE_SIZE]) {
  static const char label[] = "CredentialResponsePad";
  uint8_t info[NONCE_SIZE + sizeof label - 1], pad[sizeof *credentials];
  bytes_copy(info, nonce, NONCE_SIZE);
  bytes_copy(info + NONCE_SIZE, label, sizeof label - 1);
  (void)curvet_hkdf_sha512_expand(pad, sizeof pad, masking_key, info, sizeof info);
  for (size_t i = 0; i < sizeof pad; i++) ((uint8_t *)credentials)[i] ^= pad[i];
  curvet_wipe(pad, sizeof pad);
}

static void hash_preamble(curvet_sha512_state *hash, const curvet_opaque_binding *binding,
                          const opaque_ke1 *ke1, const opaque_ke2 *ke2) {
  curvet_sha512_init(hash);
  curvet_sha512_update(hash, LITERAL("OPAQUEv1-"));
  hash_with_length(hash, binding->context, binding->context_len);
  hash_with_length(hash, binding->client_identity, binding->client_identity_len);
  curvet_sha512_update(hash, (const uint8_t *)ke1, sizeof *ke1);
  hash_with_length(hash, binding->server_identity, binding->server_identity_len);
  curvet_sha512_update(hash, (const uint8_t *)ke2, offsetof(opaque_ke2, mac));
}

/* CustomLabel up to its context: the output's length in two bytes, the label's length, the label,
 * and the context's length. */
#define HANDSHAKE_LABEL LITERAL("\0\x40\x16OPAQUE-HandshakeSecret\x40")
#define SESSION_LABEL LITERAL("\0\x40\x11OPAQUE-SessionKey\x40")
#define SERVER_MAC_LABEL LITERAL("\0\x40\x10OPAQUE-ServerMAC\0")
#define CLIENT_MAC_LABEL LITERAL("\0\x40\x10OPAQUE-ClientMAC\0")

void curvet_opaque_schedule(opaque_keys *keys, const opaque_triple *triple,
                            const curvet_opaque_binding *binding, const opaque_ke1 *ke1,
                            const opaque_ke2 *ke2) {
  uint8_t digest[HASH_SIZE], key[HASH_SIZE];
  curvet_sha512_state transcript;
  hash_preamble(&transcript, binding, ke1, ke2);
  curvet_sha512_state preamble = transcript;
  curvet_sha512_final(digest, &preamble);

  curvet_hmac_sha512_state keyed;
  curvet_hmac_sha512(key, NULL, 0, (const uint8_t *)triple, sizeof *triple);
  curvet_hmac_sha512_init(&keyed, key, sizeof key);
  curvet_opaque_expand(keys->session_key, &keyed, SESSION_LABEL, digest, sizeof digest);
  curvet_opaque_expand(key, &keyed, HANDSHAKE_LABEL, digest, sizeof digest);
  curvet_hmac_sha512_init(&keyed, key, sizeof key);

  curvet_opaque_expand(key, &keyed, SERVER_MAC_LABEL, NULL, 0);
  curvet_hmac_sha512(keys->server_mac, key, sizeof key, digest, sizeof digest);
  curvet_sha512_update(&transcript, keys->server_mac, HASH_SIZE);
  curvet_sha512_final(digest, &transcript);
  curvet_opaque_expand(key, &keyed, CLIENT_MAC_LABEL, NULL, 0);
  curvet_hmac_sha512(keys->ke3, key, sizeof key, digest, sizeof digest);
  curvet_wipe(key, sizeof key);
  curvet_wipe(&keyed, sizeof keyed);
}
