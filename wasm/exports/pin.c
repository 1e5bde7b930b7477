/* The client's half of PIN login. */
#include "curvet/pin.h"

#include "export.h"

/* The realm, the user's ID and the credential's ID, as a list. */
typedef struct {
  struct {
    const uint8_t *bytes;
    size_t len;
  } realm, user, credential_id;
} names;

static curvet_pin_login login_of(const names *n, curvet_pin_mode mode) {
  return (curvet_pin_login){
      .identity = {n->realm.bytes, n->realm.len, n->user.bytes, n->user.len,
                   n->credential_id.bytes},
      .mode = mode,
  };
}

size_t WASM_EXPORT(pin_client_size)(void) { return sizeof(curvet_pin_client); }
size_t WASM_EXPORT(recovery_scratch_size)(void) { return sizeof(curvet_pin_recovery_scratch); }

bool WASM_EXPORT(is_common)(const uint8_t *pin, size_t pin_len) {
  return curvet_pin_is_common(pin, pin_len);
}

curvet_status WASM_EXPORT(self_issue)(uint8_t *token, uint8_t *verifier, const names *n,
                                      const uint8_t *pin, size_t pin_len, const uint8_t *random) {
  const curvet_pin_login login = login_of(n, CURVET_PIN_BALANCED);
  return curvet_pin_self_issue(token, verifier, &login.identity, pin, pin_len, random);
}

curvet_status WASM_EXPORT(token_from_shares)(uint8_t *token, const uint8_t *shares, size_t count,
                                             const names *n, const uint8_t *pin, size_t pin_len) {
  const curvet_pin_login login = login_of(n, CURVET_PIN_BALANCED);
  return curvet_pin_token_from_shares(token, shares, count, &login.identity, pin, pin_len);
}

curvet_status WASM_EXPORT(start)(curvet_pin_client *client, uint8_t *request, const names *n,
                                 curvet_pin_mode mode, const uint8_t *token, const uint8_t *pin,
                                 size_t pin_len, const uint8_t *random) {
  const curvet_pin_login login = login_of(n, mode);
  return curvet_pin_client_start(client, request, &login, token, pin, pin_len, random);
}

curvet_status WASM_EXPORT(prove)(curvet_pin_client *client, uint8_t *proof, const names *n,
                                 curvet_pin_mode mode, const uint8_t *reply) {
  const curvet_pin_login login = login_of(n, mode);
  return curvet_pin_client_prove(client, proof, &login, reply);
}

curvet_status WASM_EXPORT(finish)(curvet_pin_client *client, uint8_t *message, const uint8_t *proof,
                                  const uint8_t *sealed, size_t sealed_len) {
  return curvet_pin_client_finish(client, message, proof, sealed, sealed_len);
}

/* Zeros follow a PIN of fewer than eight digits. */
curvet_status WASM_EXPORT(recover)(uint8_t *pin, const names *n, const uint8_t *token,
                                   const uint8_t *hint, size_t max_digits,
                                   curvet_pin_recovery_scratch *scratch) {
  const curvet_pin_login login = login_of(n, CURVET_PIN_BALANCED);
  size_t pin_len;
  return curvet_pin_recover(pin, &pin_len, &login.identity, token, hint, max_digits, scratch);
}
