/* Even the messages stay marked as secret. */
#include "curvet/pin.h"

#include "harness.h"

static const uint8_t credential_id[CURVET_PIN_CREDENTIAL_ID_SIZE], name[] = "alice";
static const curvet_pin_identity identity = {name, 4, name, 5, credential_id};
static uint8_t pin[] = {'0', '7', '3', '9'}, fresh[CURVET_PIN_LOGIN_RANDOM_SIZE];
static uint8_t token[CURVET_PIN_TOKEN_SIZE], record[CURVET_PIN_RECORD_SIZE];

static const uint8_t* secret_random(void) {
  fill_secret(fresh, sizeof fresh);
  return fresh;
}

static void enrol(void) {
  uint8_t verifier[CURVET_PIN_VERIFIER_SIZE];
  mark_secret(pin, sizeof pin);
  EXPECT(curvet_pin_is_common(pin, sizeof pin), false);
  EXPECT_OK(curvet_pin_self_issue(token, verifier, &identity, pin, sizeof pin, secret_random()));
  EXPECT_OK(curvet_pin_make_record(record, verifier, 1));
}

static void log_in(const curvet_pin_server* server, curvet_pin_mode mode) {
  const curvet_pin_login login = {identity, mode, NULL, 0};
  curvet_pin_client client;
  curvet_pin_session session;
  uint8_t request[CURVET_PIN_MAX_REQUEST_SIZE], reply[CURVET_PIN_MAX_REPLY_SIZE];
  uint8_t state[CURVET_PIN_SERVER_STATE_SIZE], proof[CURVET_PIN_PROOF_SIZE];
  uint8_t message[20], sealed[sizeof message + CURVET_PIN_SEAL_OVERHEAD];
  fill_secret(message, sizeof message);
  EXPECT_OK(
      curvet_pin_client_start(&client, request, &login, token, pin, sizeof pin, secret_random()));
  EXPECT_OK(curvet_pin_server_start(state, reply, server, &login, request, secret_random()));
  EXPECT_OK(curvet_pin_client_prove(&client, proof, &login, reply));
  EXPECT_OK(curvet_pin_server_finish(&session, state, record, proof));
  EXPECT_OK(curvet_pin_server_seal(proof, sealed, &session, message, sizeof message));
  EXPECT_OK(curvet_pin_client_finish(&client, message, proof, sealed, sizeof sealed));
}

CASE(pin_enrol_log_in_and_recover, CURVET_CPU_ADX) {
  static curvet_pin_server server;
  static curvet_pin_recovery_scratch scratch;
  enrol();
  curvet_pin_server_init(&server, identity.realm, identity.realm_len);
  log_in(&server, CURVET_PIN_BALANCED);
  log_in(&server, CURVET_PIN_EXPERIMENTAL_UNBALANCED);

  uint8_t hint[CURVET_PIN_HINT_SIZE], found[CURVET_PIN_MAX_DIGITS];
  size_t found_len;
  EXPECT_OK(curvet_pin_recovery_hint(hint, record, &identity));
  EXPECT_OK(curvet_pin_recover(found, &found_len, &identity, token, hint, sizeof pin, &scratch));
}

CASE(pin_two_issuers, CURVET_CPU_ADX) {
  uint8_t secret[CURVET_PIN_SECRET_SIZE];
  uint8_t for_client[2][CURVET_PIN_TOKEN_SIZE], for_server[2][CURVET_PIN_VERIFIER_SIZE];
  mark_secret(pin, sizeof pin);
  for (int i = 0; i < 2; i++) {
    EXPECT_OK(curvet_pin_issuer_secret(secret, secret_random()));
    EXPECT_OK(curvet_pin_issue_client_share(for_client[i], secret, &identity));
    EXPECT_OK(curvet_pin_issue_server_share(for_server[i], secret, name, identity.realm_len));
  }
  EXPECT_OK(curvet_pin_token_from_shares(token, (const uint8_t*)for_client, 2, &identity, pin,
                                         sizeof pin));
  EXPECT_OK(curvet_pin_make_record(record, (const uint8_t*)for_server, 2));
}
