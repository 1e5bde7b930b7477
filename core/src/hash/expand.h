/* expand_message of RFC 9380, section 5.3.
 *
 * The message is the concatenation of `count` parts, and may be secret. A `dst` over 255 bytes is
 * hashed first (section 5.3.3). Both functions return CURVET_BAD_ARGUMENT, and write nothing, for
 * an empty `dst` or too long an output; they cannot fail otherwise. */
#ifndef CURVET_HASH_EXPAND_H
#define CURVET_HASH_EXPAND_H

#include "hash/hash.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const uint8_t *bytes;
  size_t len;
} message_part;

/* `out_len` is at most 255 digests. */
curvet_status curvet_expand_message_xmd(uint8_t *out, size_t out_len, const hash_function *hash,
                                        const message_part *parts, size_t count, const uint8_t *dst,
                                        size_t dst_len);

typedef enum { XOF_SHAKE128, XOF_SHAKE256 } xof_function;

/* `out_len` is at most 65,535. `security_bits` is the suite's k, at most 256: a long `dst` is
 * hashed to 2k bits. */
curvet_status curvet_expand_message_xof(uint8_t *out, size_t out_len, xof_function xof,
                                        unsigned security_bits, const message_part *parts,
                                        size_t count, const uint8_t *dst, size_t dst_len);

#ifdef __cplusplus
}
#endif
#endif
