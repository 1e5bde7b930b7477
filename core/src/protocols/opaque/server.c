#include "base/bytes.h"
#include "protocols/opaque/common.h"

typedef struct CURVET_MAY_ALIAS {
  uint8_t oprf_seed[CURVET_OPAQUE_OPRF_SEED_SIZE];
  uint8_t private_key[SCALAR_BYTES];
  uint8_t public_key[RISTRETTO_BYTES];
} server_setup;

typedef struct CURVET_MAY_ALIAS {
  uint8_t masking_nonce[NONCE_SIZE];
  uint8_t nonce[NONCE_SIZE];
  uint8_t key_share_seed[SEED_SIZE];
} login_random;

_Static_assert(sizeof(server_setup) == CURVET_OPAQUE_SETUP_SIZE, "no padding");
_Static_assert(sizeof(login_random) == CURVET_OPAQUE_SERVER_LOGIN_RANDOM_SIZE, "no padding");
_Static_assert(offsetof(opaque_keys, server_mac) == CURVET_OPAQUE_SERVER_STATE_SIZE, "the state");

static void make_setup(server_setup *setup, const uint8_t *oprf_seed, const scalar *private_key) {
  bytes_copy(setup->oprf_seed, oprf_seed, sizeof setup->oprf_seed);
  curvet_scalar25519_to_bytes(setup->private_key, private_key);
  curvet_ristretto_mul_to_bytes(setup->public_key, NULL, private_key);
}

void curvet_opaque_server_setup(uint8_t setup[CURVET_OPAQUE_SETUP_SIZE],
                                const uint8_t random[CURVET_OPAQUE_SETUP_RANDOM_SIZE]) {
  scalar key;
  curvet_opaque_derive_key(&key, random + CURVET_OPAQUE_OPRF_SEED_SIZE);
  make_setup((server_setup *)setup, random, &key);
  curvet_wipe(&key, sizeof key);
}

curvet_status curvet_opaque_server_import_setup(
    uint8_t setup[CURVET_OPAQUE_SETUP_SIZE], const uint8_t oprf_seed[CURVET_OPAQUE_OPRF_SEED_SIZE],
    const uint8_t private_key[CURVET_OPAQUE_PRIVATE_KEY_SIZE]) {
  scalar key;
  bool usable = curvet_oprf_read_scalar(&key, private_key);
  curvet_wipe(setup, CURVET_OPAQUE_SETUP_SIZE);
  if (usable) make_setup((server_setup *)setup, oprf_seed, &key);
  curvet_wipe(&key, sizeof key);
  return usable ? CURVET_OK : CURVET_BAD_SCALAR;
}

/* Prepares to write `blinded` times the account's OPRF key. */
static void start_evaluation(ristretto_pending *pending, uint8_t evaluated[RISTRETTO_BYTES],
                             const server_setup *setup, const edwards_point *blinded,
                             const uint8_t *credential_id, size_t credential_id_len) {
  struct {
    curvet_hmac_sha512_state keyed;
    uint8_t seed[HASH_SIZE];
    scalar key;
  } secret;
  curvet_hmac_sha512_init(&secret.keyed, setup->oprf_seed, sizeof setup->oprf_seed);
  curvet_opaque_expand(secret.seed, &secret.keyed, credential_id, credential_id_len,
                       LITERAL("OprfKey"));
  curvet_oprf_derive_scalar(&secret.key, CURVET_OPRF_MODE_OPRF, secret.seed,
                            LITERAL("OPAQUE-DeriveKeyPair"));
  curvet_ristretto_start_mul(pending, evaluated, blinded, &secret.key);
  curvet_wipe(&secret, sizeof secret);
}

curvet_status curvet_opaque_server_register(uint8_t response[CURVET_OPAQUE_RESPONSE_SIZE],
                                            const uint8_t setup[CURVET_OPAQUE_SETUP_SIZE],
                                            const uint8_t request[CURVET_OPAQUE_REQUEST_SIZE],
                                            const uint8_t *credential_id,
                                            size_t credential_id_len) {
  const server_setup *server = (const server_setup *)setup;
  opaque_response *reply = (opaque_response *)response;
  edwards_point blinded;
  if (!curvet_ristretto_decode_message(&blinded, request)) {
    curvet_wipe(reply, sizeof *reply);
    return CURVET_BAD_POINT;
  }
  ristretto_pending pending;
  start_evaluation(&pending, reply->evaluated, server, &blinded, credential_id, credential_id_len);
  curvet_ristretto_finish(&pending, 1);
  bytes_copy(reply->server_public_key, server->public_key, RISTRETTO_BYTES);
  return CURVET_OK;
}

curvet_status curvet_opaque_check_record(const uint8_t record[CURVET_OPAQUE_RECORD_SIZE]) {
  edwards_point key;
  const uint8_t *encoded = ((const opaque_record *)record)->client_public_key;
  return curvet_ristretto_decode_message(&key, encoded) ? CURVET_OK : CURVET_BAD_POINT;
}

void curvet_opaque_fake_record(uint8_t record[CURVET_OPAQUE_RECORD_SIZE],
                               const uint8_t random[CURVET_OPAQUE_FAKE_RECORD_RANDOM_SIZE]) {
  opaque_record *fake = (opaque_record *)record;
  edwards_point key;
  curvet_ristretto_from_uniform(&key, random);
  curvet_ristretto_encode(fake->client_public_key, &key);
  bytes_copy(fake->masking_key, random + 2 * FE_BYTES, sizeof fake->masking_key);
  bytes_fill(&fake->envelope, 0, sizeof fake->envelope);
}

curvet_status curvet_opaque_server_start_login(
    uint8_t state[CURVET_OPAQUE_SERVER_STATE_SIZE], uint8_t ke2[CURVET_OPAQUE_KE2_SIZE],
    const uint8_t setup[CURVET_OPAQUE_SETUP_SIZE], const uint8_t record[CURVET_OPAQUE_RECORD_SIZE],
    const uint8_t ke1[CURVET_OPAQUE_KE1_SIZE], const uint8_t *credential_id,
    size_t credential_id_len, const curvet_opaque_binding *binding,
    const uint8_t random[CURVET_OPAQUE_SERVER_LOGIN_RANDOM_SIZE]) {
  const server_setup *server = (const server_setup *)setup;
  const opaque_record *user = (const opaque_record *)record;
  const opaque_ke1 *request = (const opaque_ke1 *)ke1;
  const login_random *fresh = (const login_random *)random;
  opaque_ke2 *reply = (opaque_ke2 *)ke2;
  curvet_wipe(state, CURVET_OPAQUE_SERVER_STATE_SIZE);
  curvet_wipe(reply, sizeof *reply);

  curvet_opaque_binding bound;
  if (!curvet_opaque_bind(&bound, binding, user->client_public_key, server->public_key)) {
    return CURVET_BAD_ARGUMENT;
  }
  edwards_point blinded, client_share, client_key;
  if (!curvet_ristretto_decode_message(&blinded, request->blinded) ||
      !curvet_ristretto_decode_message(&client_share, request->key_share) ||
      !curvet_ristretto_decode_message(&client_key, user->client_public_key)) {
    return CURVET_BAD_POINT;
  }

  struct {
    scalar share, key;
    opaque_triple triple;
    opaque_keys keys;
  } secret;
  curvet_opaque_derive_key(&secret.share, fresh->key_share_seed);
  (void)curvet_scalar25519_from_bytes(&secret.key, server->private_key);
  ristretto_pending pending[5];
  curvet_ristretto_start_mul(&pending[0], secret.triple.results[0], &client_share, &secret.share);
  curvet_ristretto_start_mul(&pending[1], secret.triple.results[1], &client_share, &secret.key);
  curvet_ristretto_start_mul(&pending[2], secret.triple.results[2], &client_key, &secret.share);
  curvet_ristretto_start_mul(&pending[3], reply->key_share, NULL, &secret.share);
  start_evaluation(&pending[4], reply->evaluated, server, &blinded, credential_id,
                   credential_id_len);
  curvet_ristretto_finish(pending, 5);

  bytes_copy(reply->masking_nonce, fresh->masking_nonce, NONCE_SIZE);
  bytes_copy(reply->masked.server_public_key, server->public_key, RISTRETTO_BYTES);
  reply->masked.envelope = user->envelope;
  curvet_opaque_mask(&reply->masked, user->masking_key, reply->masking_nonce);
  bytes_copy(reply->nonce, fresh->nonce, NONCE_SIZE);

  curvet_opaque_schedule(&secret.keys, &secret.triple, &bound, request, reply);
  bytes_copy(reply->mac, secret.keys.server_mac, HASH_SIZE);
  bytes_copy(state, &secret.keys, CURVET_OPAQUE_SERVER_STATE_SIZE);
  curvet_wipe(&secret, sizeof secret);
  return CURVET_OK;
}

curvet_status curvet_opaque_server_finish_login(
    uint8_t session_key[CURVET_OPAQUE_SESSION_KEY_SIZE],
    const uint8_t state[CURVET_OPAQUE_SERVER_STATE_SIZE],
    const uint8_t ke3[CURVET_OPAQUE_KE3_SIZE]) {
  curvet_wipe(session_key, CURVET_OPAQUE_SESSION_KEY_SIZE);
  uint32_t wiped = ct_bytes_equal(state, session_key, HASH_SIZE);
  uint32_t valid = ct_bytes_equal(state, ke3, HASH_SIZE) & ~wiped;
  ct_bytes_move(session_key, state + offsetof(opaque_keys, session_key), HASH_SIZE, valid);
  return ct_reveal(valid) ? CURVET_OK : CURVET_BAD_TAG; /* the login fails in public */
}
