#include "curvet/cpace.h"

#include "curvet/hmac.h"
#include "protocols/device/lv.h"
#include "protocols/device/suite.h"

static const char ISK_SUFFIX[] = "_ISK", MAC_LABEL[] = "CPaceMac";

enum {
  MAX_SID_SIZE = CURVET_CPACE_MAX_SESSION_ID_SIZE,
  MAX_PARTY_SIZE = 1 + KEY_SIZE + 1 + CURVET_CPACE_MAX_DATA_SIZE,
  MAX_TRANSCRIPT_SIZE = 1 + SUITE_MAX_DSI_SIZE + sizeof ISK_SUFFIX + 1 + MAX_SID_SIZE + 1 +
                        KEY_SIZE + 2 * MAX_PARTY_SIZE,
  MAX_STRING_SIZE = SUITE_MAX_BLOCK_SIZE + 1 + CURVET_CPACE_MAX_CHANNEL_SIZE + 1 + MAX_SID_SIZE,
};

_Static_assert(3 + SUITE_MAX_DSI_SIZE + CURVET_CPACE_MAX_PASSWORD_SIZE <= 128,
               "the identifier and the password fit the first block of every suite's hash");

typedef struct CURVET_MAY_ALIAS {
  const curvet_suite *suite; /* NULL unless started */
  uint8_t role, session_id_len, data_len;
  uint8_t scalar[KEY_SIZE], share[KEY_SIZE];
  uint8_t session_id[MAX_SID_SIZE], data[CURVET_CPACE_MAX_DATA_SIZE];
} state;

_Static_assert(sizeof(state) == sizeof(curvet_cpace), "the public struct holds the state");

/* lv(DSI, PRS, zeros, CI, sid). The zeros, with their length, fill the hash's first block. */
static size_t generator_string(uint8_t out[MAX_STRING_SIZE], const curvet_cpace_inputs *in) {
  uint8_t *end = lv_append(out, in->suite->cpace_dsi, in->suite->cpace_dsi_len);
  end = lv_append(end, in->password, in->password_len);
  size_t zeros = in->suite->cpace_block_size - 1 - (size_t)(end - out);
  CURVET_ASSERT(zeros <= LV_MAX_ITEM_SIZE);
  *end++ = (uint8_t)zeros;
  bytes_fill(end, 0, zeros);
  end = lv_append(end + zeros, in->channel, in->channel_len);
  return (size_t)(lv_append(end, in->session_id, in->session_id_len) - out);
}

curvet_status curvet_cpace_start(uint8_t share[CURVET_CPACE_SHARE_SIZE], curvet_cpace *cpace,
                                 const curvet_cpace_inputs *inputs,
                                 const uint8_t random[CURVET_CPACE_RANDOM_SIZE],
                                 const curvet_progress *progress) {
  state *c = (state *)cpace;
  curvet_wipe(c, sizeof *c);
  if (inputs->password_len > CURVET_CPACE_MAX_PASSWORD_SIZE ||
      inputs->channel_len > CURVET_CPACE_MAX_CHANNEL_SIZE ||
      inputs->session_id_len > MAX_SID_SIZE || inputs->data_len > CURVET_CPACE_MAX_DATA_SIZE) {
    return CURVET_BAD_ARGUMENT;
  }
  uint8_t string[MAX_STRING_SIZE];
  size_t len = generator_string(string, inputs);
  curvet_status status =
      inputs->suite->cpace_share(share, c->scalar, random, string, len, progress);
  curvet_wipe(string, sizeof string);
  if (status != CURVET_OK) {
    curvet_wipe(c, sizeof *c);
    return status;
  }
  CURVET_DECLASSIFY(share, KEY_SIZE); /* It is made to be sent. */
  c->suite = inputs->suite;
  c->role = (uint8_t)inputs->role;
  c->session_id_len = (uint8_t)inputs->session_id_len;
  c->data_len = (uint8_t)inputs->data_len;
  bytes_copy(c->share, share, KEY_SIZE);
  bytes_copy(c->session_id, inputs->session_id, inputs->session_id_len);
  bytes_copy(c->data, inputs->data, inputs->data_len);
  return CURVET_OK;
}

typedef struct {
  const uint8_t *share, *data;
  size_t data_len;
  uint8_t *tag;
} party;

static uint8_t *append_party(uint8_t *out, const party *p) {
  return lv_append(lv_append(out, p->share, KEY_SIZE), p->data, p->data_len);
}

/* `parties` is indexed by role. Not inlined, so that its buffers do not lie under the stack of the
 * multiplication. */
static CURVET_NOINLINE void derive(uint8_t key[CURVET_CPACE_KEY_SIZE], const state *c,
                                   const uint8_t *shared, const party parties[2]) {
  const curvet_suite *suite = c->suite;
  uint8_t buffer[MAX_TRANSCRIPT_SIZE], mac_key[CURVET_CPACE_KEY_SIZE];

  /* ISK = H(lv(DSI || "_ISK", sid, K) || lv(Ya, ADa) || lv(Yb, ADb)) */
  uint8_t *end = lv_append(buffer, suite->cpace_dsi, suite->cpace_dsi_len);
  bytes_copy(end, ISK_SUFFIX, sizeof ISK_SUFFIX - 1);
  buffer[0] += sizeof ISK_SUFFIX - 1;
  end = lv_append(end + sizeof ISK_SUFFIX - 1, c->session_id, c->session_id_len);
  end = lv_append(end, shared, KEY_SIZE);
  end = append_party(append_party(end, &parties[0]), &parties[1]);
  suite->cpace_hash(key, buffer, (size_t)(end - buffer));

  /* mac_key = H("CPaceMac" || sid || ISK) */
  const size_t label_len = sizeof MAC_LABEL - 1;
  bytes_copy(buffer, MAC_LABEL, label_len);
  bytes_copy(buffer + label_len, c->session_id, c->session_id_len);
  bytes_copy(buffer + label_len + c->session_id_len, key, CURVET_CPACE_KEY_SIZE);
  suite->cpace_hash(mac_key, buffer, label_len + c->session_id_len + CURVET_CPACE_KEY_SIZE);

  for (int i = 0; i < 2; i++) {
    end = append_party(buffer, &parties[i]);
    curvet_hmac_sha256(parties[i].tag, mac_key, sizeof mac_key, buffer, (size_t)(end - buffer));
  }
  curvet_wipe(buffer, sizeof buffer);
  curvet_wipe(mac_key, sizeof mac_key);
}

static curvet_status check_peer(const state *c, const party *peer) {
  if (c->suite == NULL) return CURVET_BAD_STATE;
  if (peer->data_len > CURVET_CPACE_MAX_DATA_SIZE) return CURVET_BAD_ARGUMENT;
  /* With both echoed, this side's own tag would pass for the peer's. */
  bool same_data = c->data_len != 0 && peer->data_len == c->data_len &&
                   curvet_equal(peer->data, c->data, c->data_len);
  return same_data || curvet_equal(peer->share, c->share, KEY_SIZE) ? CURVET_BAD_POINT : CURVET_OK;
}

curvet_status curvet_cpace_finish(curvet_cpace_result *result, curvet_cpace *cpace,
                                  const uint8_t peer_share[CURVET_CPACE_SHARE_SIZE],
                                  const uint8_t *peer_data, size_t peer_data_len,
                                  const curvet_progress *progress) {
  state *c = (state *)cpace;
  const int own = c->role == CURVET_CPACE_RESPONDER, other = 1 - own;
  party parties[2];
  parties[own] = (party){c->share, c->data, c->data_len, result->own_tag};
  parties[other] = (party){peer_share, peer_data, peer_data_len, result->peer_tag};
  curvet_wipe(result, sizeof *result);

  uint8_t shared[KEY_SIZE];
  curvet_status status = check_peer(c, &parties[other]);
  if (status == CURVET_OK) {
    status = c->suite->cpace_multiply(shared, c->scalar, peer_share, progress);
  }
  if (status == CURVET_OK) derive(result->key, c, shared, parties);
  curvet_wipe(shared, sizeof shared);
  curvet_wipe(c, sizeof *c);
  return status;
}
