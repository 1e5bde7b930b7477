/* What the two key exchanges share. */
#ifndef CURVET_GLS254_KEYS_H
#define CURVET_GLS254_KEYS_H

#include "curvet/sha3.h"
#include "gls254/back_end.h"

/* Ends `transcript` with the product of `peer` and the key, and squeezes the secret from it. Where
 * the mask `valid` is clear, `peer` may hold anything and the call fails. Wipes both structs. */
curvet_status curvet_gls254_agree(uint8_t secret[CURVET_GLS254_SECRET_SIZE],
                                  curvet_shake_state *transcript, gls254_point *peer,
                                  uint32_t valid,
                                  const uint8_t private_key[CURVET_GLS254_SCALAR_SIZE]);

#endif
