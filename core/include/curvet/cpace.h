/* CPace (draft-irtf-cfrg-cpace-21) between an initiator and a responder, with key confirmation.
 *
 * Each side calls curvet_cpace_start, sends its share and its associated data, and passes what it
 * receives to curvet_cpace_finish. The tags then match only if the passwords did. Whoever is sent
 * a tag can test one guess against it, so count the tags that are sent and those that are checked.
 */
#ifndef CURVET_CPACE_H
#define CURVET_CPACE_H

#include "curvet/suite.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  CURVET_CPACE_SHARE_SIZE = 32,
  CURVET_CPACE_RANDOM_SIZE = 64,
  CURVET_CPACE_KEY_SIZE = 64,
  CURVET_CPACE_TAG_SIZE = 32,
  CURVET_CPACE_MAX_PASSWORD_SIZE = 64,
  CURVET_CPACE_MAX_CHANNEL_SIZE = 127,
  CURVET_CPACE_MAX_SESSION_ID_SIZE = 32,
  CURVET_CPACE_MAX_DATA_SIZE = 32,
};

typedef enum { CURVET_CPACE_INITIATOR = 0, CURVET_CPACE_RESPONDER = 1 } curvet_cpace_role;

typedef struct {
  const curvet_suite *suite;
  curvet_cpace_role role;
  const uint8_t *password; /* PRS; the only secret here */
  size_t password_len;
  const uint8_t *channel; /* CI */
  size_t channel_len;
  const uint8_t *session_id; /* sid */
  size_t session_id_len;
  const uint8_t *data; /* this side's associated data */
  size_t data_len;
} curvet_cpace_inputs;

typedef struct {
  const void *pointer;
  uint8_t opaque[131];
} curvet_cpace;

typedef struct {
  uint8_t key[CURVET_CPACE_KEY_SIZE]; /* ISK */
  uint8_t own_tag[CURVET_CPACE_TAG_SIZE];
  uint8_t peer_tag[CURVET_CPACE_TAG_SIZE]; /* compare it with curvet_equal */
} curvet_cpace_result;

/* `random` is fresh and secret. Returns CURVET_BAD_ARGUMENT if an input is too long, or
 * CURVET_BAD_POINT if the share is the neutral, which takes a broken `random`. */
CURVET_MUST_USE curvet_status curvet_cpace_start(uint8_t share[CURVET_CPACE_SHARE_SIZE],
                                                 curvet_cpace *cpace,
                                                 const curvet_cpace_inputs *inputs,
                                                 const uint8_t random[CURVET_CPACE_RANDOM_SIZE],
                                                 const curvet_progress *progress);

/* Wipes `cpace`. Returns CURVET_BAD_POINT for an invalid share, or if the peer echoes this side's
 * share or non-empty data; CURVET_BAD_ARGUMENT if its data is too long; CURVET_BAD_STATE unless the
 * start succeeded. `result` is then zeros, and must not be used. */
CURVET_MUST_USE curvet_status curvet_cpace_finish(curvet_cpace_result *result, curvet_cpace *cpace,
                                                  const uint8_t peer_share[CURVET_CPACE_SHARE_SIZE],
                                                  const uint8_t *peer_data, size_t peer_data_len,
                                                  const curvet_progress *progress);

#ifdef __cplusplus
}
#endif
#endif
