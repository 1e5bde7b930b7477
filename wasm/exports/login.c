/* The client's half of password login. */
#include "curvet/argon2.h"
#include "curvet/data_key.h"
#include "curvet/opaque.h"
#include "export.h"

size_t WASM_EXPORT(opaque_client_size)(void) { return sizeof(curvet_opaque_client); }

curvet_status WASM_EXPORT(start_registration)(curvet_opaque_client *client, uint8_t *request,
                                              const uint8_t *password, size_t password_len,
                                              const uint8_t *random) {
  return curvet_opaque_client_start_registration(client, request, password, password_len, random);
}

curvet_status WASM_EXPORT(start_login)(curvet_opaque_client *client, uint8_t *ke1,
                                       const uint8_t *password, size_t password_len,
                                       const uint8_t *random) {
  return curvet_opaque_client_start_login(client, ke1, password, password_len, random);
}

curvet_status WASM_EXPORT(unblind)(curvet_opaque_client *client, uint8_t *to_stretch,
                                   const uint8_t *reply, const uint8_t *password,
                                   size_t password_len) {
  return curvet_opaque_client_unblind(client, to_stretch, reply, password, password_len);
}

size_t WASM_EXPORT(stretch_memory_size)(uint32_t memory_kib, uint32_t passes, uint32_t lanes) {
  return curvet_argon2id_memory_size(&(curvet_argon2id_costs){memory_kib, passes, lanes});
}

/* Stretches `secret` in place. */
curvet_status WASM_EXPORT(stretch)(uint8_t *secret, uint32_t memory_kib, uint32_t passes,
                                   uint32_t lanes, void *memory, size_t memory_len) {
  const uint8_t salt[16] = {0};
  return curvet_argon2id(secret, CURVET_OPAQUE_STRETCH_SIZE, secret, CURVET_OPAQUE_STRETCH_SIZE,
                         salt, sizeof salt, &(curvet_argon2id_costs){memory_kib, passes, lanes},
                         memory, memory_len);
}

curvet_status WASM_EXPORT(finish_registration)(curvet_opaque_client *client, uint8_t *record,
                                               uint8_t *export_key, const uint8_t *response,
                                               const uint8_t *stretched,
                                               const curvet_opaque_binding *binding,
                                               const uint8_t *random) {
  return curvet_opaque_client_finish_registration(client, record, export_key, response, stretched,
                                                  binding, random);
}

curvet_status WASM_EXPORT(finish_login)(curvet_opaque_client *client, uint8_t *ke3,
                                        uint8_t *session_key, uint8_t *export_key,
                                        const uint8_t *ke2, const uint8_t *stretched,
                                        const curvet_opaque_binding *binding) {
  return curvet_opaque_client_finish_login(client, ke3, session_key, export_key, ke2, stretched,
                                           binding);
}

void WASM_EXPORT(wrap_data_key)(uint8_t *wrapped, const uint8_t *data_key,
                                const uint8_t *export_key, const uint8_t *random) {
  curvet_data_key_wrap(wrapped, data_key, export_key, random);
}

curvet_status WASM_EXPORT(unwrap_data_key)(uint8_t *data_key, const uint8_t *wrapped,
                                           const uint8_t *export_key) {
  return curvet_data_key_unwrap(data_key, wrapped, export_key);
}
