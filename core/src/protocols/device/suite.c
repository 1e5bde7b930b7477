#include "protocols/device/suite.h"

#include "base/ct.h"

uint8_t curvet_suite_id(const curvet_suite *suite) { return suite->id; }

const curvet_suite_table *curvet_suite_table_kind(const curvet_suite *suite) {
  return suite->table_kind;
}

void curvet_suite_keygen(curvet_key_pair *pair, const curvet_suite *suite,
                         const uint8_t seed[CURVET_SUITE_KEY_SIZE],
                         const curvet_progress *progress) {
  suite->keygen(pair, seed, progress);
  CURVET_DECLASSIFY(pair->public_key, KEY_SIZE); /* It is made to be sent. */
}

curvet_status curvet_suite_check_key_vartime(const curvet_suite *suite,
                                             const uint8_t public_key[CURVET_SUITE_KEY_SIZE]) {
  return suite->check_key(public_key);
}
