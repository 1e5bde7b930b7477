/* Cases that must fail, to show that the check can. */
#include "harness.h"

static volatile uint8_t table[256];

CASE(planted_branch, CURVET_CPU_PORTABLE) {
  uint8_t secret;
  fill_secret(&secret, 1);
  if (secret & 1) table[0] = 1;
}

CASE(planted_address, CURVET_CPU_PORTABLE) {
  uint8_t secret;
  fill_secret(&secret, 1);
  table[0] = table[secret];
}

CASE(planted_back_end, CURVET_CPU_ADX) {
  uint8_t secret;
  fill_secret(&secret, 1);
}
