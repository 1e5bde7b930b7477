#include "curvet/device_wire.h"
#include "curvet/sha3.h"
#include "protocols/device/lv.h"

#define LABEL(text) text, sizeof(text) - 1

/* lv(label, realm), or nothing for a realm out of range. Labels are at most 17 bytes. */
static size_t context(uint8_t *out, const char *label, size_t label_len, const char *realm,
                      size_t realm_len) {
  if (realm_len == 0 || realm_len > CURVET_WIRE_MAX_REALM_SIZE) return 0;
  return (size_t)(lv_append(lv_append(out, label, label_len), realm, realm_len) - out);
}

_Static_assert(3 + 17 + CURVET_WIRE_MAX_REALM_SIZE + CURVET_WIRE_MAX_SLOT_SIZE <=
                   CURVET_WIRE_MAX_CONTEXT_SIZE,
               "a label, a realm and a slot fit a context");

size_t curvet_wire_login_context(uint8_t out[CURVET_WIRE_MAX_CONTEXT_SIZE], const char *realm,
                                 size_t realm_len) {
  return context(out, LABEL("curvet-login-v1"), realm, realm_len);
}

size_t curvet_wire_pairing_context(uint8_t out[CURVET_WIRE_MAX_CONTEXT_SIZE], const char *realm,
                                   size_t realm_len, const char *slot, size_t slot_len) {
  size_t len = context(out, LABEL("curvet-pair-v1"), realm, realm_len);
  if (len == 0 || slot_len == 0 || slot_len > CURVET_WIRE_MAX_SLOT_SIZE) return 0;
  return (size_t)(lv_append(out + len, slot, slot_len) - out);
}

uint8_t *curvet_wire_start_record(uint8_t *out, curvet_record_type type, size_t len) {
  CURVET_ASSERT(len <= UINT16_MAX);
  out[0] = (uint8_t)type, out[1] = (uint8_t)len, out[2] = (uint8_t)(len >> 8);
  return out + CURVET_WIRE_RECORD_HEADER_SIZE;
}

/* The size, with its header, of the record that starts `rest`; 0 if it is cut short. */
static size_t record_size(const uint8_t *rest, size_t rest_len) {
  if (rest_len < CURVET_WIRE_RECORD_HEADER_SIZE) return 0;
  size_t size = CURVET_WIRE_RECORD_HEADER_SIZE + (rest[1] | (size_t)rest[2] << 8);
  return size <= rest_len ? size : 0;
}

bool curvet_wire_check_records(const uint8_t *payload, size_t payload_len) {
  for (size_t size; (size = record_size(payload, payload_len)) != 0; payload += size) {
    payload_len -= size;
  }
  return payload_len == 0;
}

const uint8_t *curvet_wire_find_record(size_t *len, const uint8_t *payload, size_t payload_len,
                                       curvet_record_type type) {
  for (size_t size; (size = record_size(payload, payload_len)) != 0; payload += size) {
    if (payload[0] == type) {
      *len = size - CURVET_WIRE_RECORD_HEADER_SIZE;
      return payload + CURVET_WIRE_RECORD_HEADER_SIZE;
    }
    payload_len -= size;
  }
  *len = 0;
  return NULL;
}

static void digest(uint8_t *out, const uint8_t *prefix, size_t prefix_len, const uint8_t *data,
                   size_t len) {
  CURVET_ASSERT(prefix_len != 0);
  curvet_sha3_256_state sha;
  curvet_sha3_256_init(&sha);
  curvet_sha3_256_update(&sha, prefix, prefix_len);
  curvet_sha3_256_update(&sha, data, len);
  curvet_sha3_256_final(out, &sha);
}

void curvet_wire_report_digest(uint8_t out[CURVET_WIRE_DIGEST_SIZE], const char *realm,
                               size_t realm_len, const uint8_t *report, size_t signed_len) {
  uint8_t prefix[CURVET_WIRE_MAX_CONTEXT_SIZE];
  size_t len = context(prefix, LABEL("curvet-report-v1"), realm, realm_len);
  digest(out, prefix, len, report, signed_len);
}

void curvet_wire_key_proof_digest(uint8_t out[CURVET_WIRE_DIGEST_SIZE], const char *realm,
                                  size_t realm_len,
                                  const uint8_t handshake_hash[CURVET_WIRE_DIGEST_SIZE]) {
  uint8_t prefix[CURVET_WIRE_MAX_CONTEXT_SIZE];
  size_t len = context(prefix, LABEL("curvet-proof-v1"), realm, realm_len);
  digest(out, prefix, len, handshake_hash, CURVET_WIRE_DIGEST_SIZE);
}
