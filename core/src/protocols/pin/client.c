#include "curvet/chacha20poly1305.h"
#include "protocols/pin/common.h"

enum { IDLE, STARTED, PROVED };

typedef struct CURVET_MAY_ALIAS {
  pin_g1 secret; /* R, if the PIN is right */
  pin_scalar x, m;
  uint8_t request[CURVET_PIN_MAX_REQUEST_SIZE];
  pin_keys keys;
  uint8_t step, mode;
} client_state;

_Static_assert(sizeof(client_state) <= sizeof(curvet_pin_client), "the opaque twin must fit");

typedef struct {
  pin_scalar scalar;
  pin_g1 point;
  pin_gt k;
  uint8_t shared[G1_SIZE];
} temporaries;

static curvet_status start(client_state *self, temporaries *t, const curvet_pin_login *login,
                           const uint8_t *token, const uint8_t *random) {
  if (!pin_ok(curvet_bls12_381_g1_decode(&self->secret, token, G1_SIZE))) return CURVET_BAD_POINT;
  if (!curvet_pin_nonce(&self->x, random)) return CURVET_BAD_SCALAR;
  pin_g1 c;
  curvet_pin_client_point(&c, &login->identity);
  curvet_bls12_381_g1_mul(&t->point, &c, &t->scalar);
  curvet_bls12_381_g1_add(&self->secret, &self->secret, &t->point);
  curvet_bls12_381_g1_mul(&t->point, &c, &self->x);
  curvet_bls12_381_g1_encode(self->request, &t->point);
  if (login->mode != CURVET_PIN_BALANCED) {
    if (!curvet_pin_nonce(&self->m, random + NONCE_RANDOM_SIZE)) return CURVET_BAD_SCALAR;
    curvet_bls12_381_g1_mul(&t->point, &self->secret, &self->m);
    curvet_bls12_381_g1_encode(self->request + G1_SIZE, &t->point);
    curvet_wipe(&self->secret, sizeof self->secret);
  }
  self->step = STARTED;
  self->mode = (uint8_t)login->mode;
  return CURVET_OK;
}

curvet_status curvet_pin_client_start(curvet_pin_client *client, uint8_t *request,
                                      const curvet_pin_login *login,
                                      const uint8_t token[CURVET_PIN_TOKEN_SIZE],
                                      const uint8_t *pin, size_t pin_len,
                                      const uint8_t random[CURVET_PIN_LOGIN_RANDOM_SIZE]) {
  client_state *self = (client_state *)client;
  temporaries t;
  curvet_status status = CURVET_BAD_ARGUMENT;
  curvet_wipe(client, sizeof *client);
  if (curvet_pin_login_fits(login) && curvet_pin_value(&t.scalar, pin, pin_len)) {
    status = start(self, &t, login, token, random);
  }
  curvet_wipe(&t, sizeof t);
  pin_output(status, client, sizeof *client);
  bytes_copy(request, self->request, curvet_pin_request_size(login->mode));
  return status;
}

/* k = e((x + pc) R, Ps + ps S), and the shared point is x Pg. */
static bool agree_balanced(client_state *self, temporaries *t, const curvet_pin_identity *identity,
                           const uint8_t *reply) {
  pin_g2 ps, q;
  if (!pin_ok(curvet_bls12_381_g2_decode(&ps, reply, G2_SIZE)) ||
      !pin_ok(curvet_bls12_381_g1_decode(&t->point, reply + G2_SIZE, G1_SIZE))) {
    return false;
  }
  curvet_bls12_381_g1_mul(&t->point, &t->point, &self->x);
  curvet_bls12_381_g1_encode(t->shared, &t->point);

  curvet_pin_server_point(&q, identity->realm, identity->realm_len);
  curvet_pin_challenge(&t->scalar, PIN_LABEL("pi-s"), self->keys.transcript);
  curvet_bls12_381_g2_mul(&q, &q, &t->scalar);
  curvet_bls12_381_g2_add(&q, &q, &ps);

  curvet_pin_challenge(&t->scalar, PIN_LABEL("pi-c"), self->keys.transcript);
  curvet_bls12_381_scalar_add(&t->scalar, &t->scalar, &self->x);
  curvet_bls12_381_g1_mul(&t->point, &self->secret, &t->scalar);
  curvet_bls12_381_pairing(&t->k, &t->point, &q, 1);
  return true;
}

/* k = t^((x + y) / m). The thesis's V = -(x + y) R would give k to anyone, and is never computed.
 */
static bool agree_unbalanced(client_state *self, temporaries *t, const uint8_t *reply) {
  if (!pin_ok(curvet_bls12_381_gt_decode(&t->k, reply))) return false;
  curvet_pin_challenge(&t->scalar, PIN_LABEL("y"), self->keys.transcript);
  curvet_bls12_381_scalar_add(&t->scalar, &t->scalar, &self->x);
  curvet_bls12_381_scalar_invert(&self->m, &self->m);
  curvet_bls12_381_scalar_mul(&t->scalar, &t->scalar, &self->m);
  curvet_bls12_381_gt_pow(&t->k, &t->k, &t->scalar);
  return true;
}

static curvet_status prove(client_state *self, temporaries *t, const curvet_pin_login *login,
                           const uint8_t *reply) {
  if (!curvet_pin_login_fits(login)) return CURVET_BAD_ARGUMENT;
  if (self->step != STARTED || self->mode != login->mode) return CURVET_BAD_STATE;
  const bool balanced = login->mode == CURVET_PIN_BALANCED;
  curvet_pin_transcript(self->keys.transcript, login, self->request, reply);
  const bool valid = balanced ? agree_balanced(self, t, &login->identity, reply)
                              : agree_unbalanced(self, t, reply);
  /* k is 1 just when an input of the pairing is the identity, or the exponent is 0. */
  if (!valid || pin_holds(curvet_bls12_381_gt_is_one(&t->k))) return CURVET_BAD_POINT;
  curvet_pin_derive_keys(&self->keys, &t->k, balanced ? t->shared : NULL);
  curvet_wipe(self, offsetof(client_state, keys));
  self->step = PROVED;
  return CURVET_OK;
}

curvet_status curvet_pin_client_prove(curvet_pin_client *client,
                                      uint8_t proof[CURVET_PIN_PROOF_SIZE],
                                      const curvet_pin_login *login, const uint8_t *reply) {
  client_state *self = (client_state *)client;
  temporaries t;
  const curvet_status status = pin_output(prove(self, &t, login, reply), client, sizeof *client);
  curvet_wipe(&t, sizeof t);
  bytes_copy(proof, self->keys.client_proof, CURVET_PIN_PROOF_SIZE);
  return status;
}

curvet_status curvet_pin_client_finish(curvet_pin_client *client, uint8_t *message,
                                       const uint8_t server_proof[CURVET_PIN_PROOF_SIZE],
                                       const uint8_t *sealed, size_t sealed_len) {
  static const uint8_t nonce[CURVET_CHACHA20POLY1305_NONCE_SIZE];
  const client_state *self = (const client_state *)client;
  curvet_status status = self->step == PROVED ? CURVET_BAD_TAG : CURVET_BAD_STATE;
  if (self->step == PROVED &&
      ct_reveal(ct_bytes_equal(server_proof, self->keys.server_proof, HASH_SIZE))) {
    status = curvet_chacha20poly1305_open(message, self->keys.key, nonce, self->keys.transcript,
                                          HASH_SIZE, sealed, sealed_len);
  }
  curvet_wipe(client, sizeof *client);
  return status;
}
