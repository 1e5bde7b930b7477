/* Hashing to NIST P-256 by RFC 9380. A point is compressed as in SEC 1.
 * `dst` is public; an empty one gives CURVET_BAD_ARGUMENT and zeros. */
#ifndef CURVET_P256_H
#define CURVET_P256_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CURVET_P256_POINT_SIZE 33

/* P256_XMD:SHA-256_SSWU_RO_. The identity, for which nobody can find a message, would give zeros.
 */
CURVET_MUST_USE curvet_status curvet_p256_hash_to_curve(uint8_t point[CURVET_P256_POINT_SIZE],
                                                        const uint8_t *message, size_t message_len,
                                                        const uint8_t *dst, size_t dst_len);

/* P256_XMD:SHA-256_SSWU_NU_, which is quicker but no random oracle. */
CURVET_MUST_USE curvet_status curvet_p256_encode_to_curve(uint8_t point[CURVET_P256_POINT_SIZE],
                                                          const uint8_t *message,
                                                          size_t message_len, const uint8_t *dst,
                                                          size_t dst_len);

#ifdef __cplusplus
}
#endif
#endif
