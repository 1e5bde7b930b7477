/* Even the messages stay marked as secret. */
#include "curvet/opaque.h"

#include "curvet/data_key.h"
#include "curvet/oprf.h"
#include "harness.h"

#define TUNED (CURVET_CPU_ADX | CURVET_CPU_AVX2)

static uint8_t password[21], fresh[128];

static const uint8_t* secret_random(void) {
  fill_secret(fresh, sizeof fresh);
  return fresh;
}

CASE(oprf_every_mode, TUNED) {
  uint8_t key[32], public_key[32], blinds[64], blinded[64], evaluated[64], proof[64], outputs[128];
  const curvet_oprf_input inputs[] = {{password, 20}, {password, 21}};
  const uint8_t info[] = "info";
  fill_secret(password, sizeof password);
  for (curvet_oprf_mode mode = CURVET_OPRF_MODE_OPRF; mode <= CURVET_OPRF_MODE_POPRF; mode++) {
    size_t info_len = mode == CURVET_OPRF_MODE_POPRF ? sizeof info : 0;
    EXPECT_OK(curvet_oprf_derive_key(key, mode, secret_random(), info, sizeof info));
    EXPECT_OK(curvet_oprf_public_key(public_key, key));
    for (size_t i = 0; i < 2; i++) {
      EXPECT_OK(curvet_oprf_blind(blinds + 32 * i, blinded + 32 * i, mode, password, inputs[i].len,
                                  secret_random()));
    }
    EXPECT_OK(curvet_oprf_blind_evaluate(evaluated, proof, mode, key, blinded, 2, info, info_len,
                                         secret_random()));
    EXPECT_OK(curvet_oprf_finalize(outputs, mode, inputs, blinds, blinded, evaluated, 2, proof,
                                   public_key, info, info_len));
    EXPECT_OK(curvet_oprf_evaluate(outputs, mode, key, password, sizeof password, info, info_len));
  }
}

static uint8_t setup[CURVET_OPAQUE_SETUP_SIZE], record[CURVET_OPAQUE_RECORD_SIZE];
static const uint8_t id[] = "alice";

static void log_in(curvet_status expected) {
  curvet_opaque_client client;
  uint8_t ke1[96], ke2[320], ke3[64], state[128], stretched[64], key[64], export_key[64];
  EXPECT_OK(
      curvet_opaque_client_start_login(&client, ke1, password, sizeof password, secret_random()));
  EXPECT_OK(curvet_opaque_server_start_login(state, ke2, setup, record, ke1, id, sizeof id, NULL,
                                             secret_random()));
  EXPECT_OK(curvet_opaque_client_unblind(&client, stretched, ke2, password, sizeof password));
  EXPECT(curvet_opaque_client_finish_login(&client, ke3, key, export_key, ke2, stretched, NULL),
         expected);
  EXPECT(curvet_opaque_server_finish_login(key, state, ke3), expected);
}

CASE(opaque_register_and_log_in, TUNED) {
  curvet_opaque_client client;
  uint8_t made[CURVET_OPAQUE_SETUP_SIZE], request[32], response[64], stretched[64], export_key[64];
  fill_secret(password, sizeof password);
  curvet_opaque_server_setup(made, secret_random());
  EXPECT_OK(curvet_opaque_server_import_setup(setup, made, made + CURVET_OPAQUE_OPRF_SEED_SIZE));
  EXPECT_OK(curvet_opaque_client_start_registration(&client, request, password, sizeof password,
                                                    secret_random()));
  EXPECT_OK(curvet_opaque_server_register(response, setup, request, id, sizeof id));
  EXPECT_OK(curvet_opaque_client_unblind(&client, stretched, response, password, sizeof password));
  EXPECT_OK(curvet_opaque_client_finish_registration(&client, record, export_key, response,
                                                     stretched, NULL, secret_random()));
  EXPECT_OK(curvet_opaque_check_record(record));
  log_in(CURVET_OK);
  curvet_opaque_fake_record(record, secret_random());
  log_in(CURVET_BAD_TAG);
}

CASE(opaque_data_key, CURVET_CPU_PORTABLE) {
  uint8_t data_key[CURVET_DATA_KEY_SIZE], export_key[CURVET_OPAQUE_EXPORT_KEY_SIZE];
  uint8_t wrapped[CURVET_DATA_KEY_WRAPPED_SIZE];
  fill_secret(data_key, sizeof data_key);
  fill_secret(export_key, sizeof export_key);
  curvet_data_key_wrap(wrapped, data_key, export_key, secret_random());
  EXPECT_OK(curvet_data_key_unwrap(data_key, wrapped, export_key));
}
