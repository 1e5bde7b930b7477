/* Poly1305 over whole 16-byte blocks, which is all that the AEAD needs. */
#ifndef CURVET_AEAD_POLY1305_H
#define CURVET_AEAD_POLY1305_H

#include "base/bytes.h"
#include "base/ct.h"

enum { POLY1305_LIMB_MASK = (1 << 26) - 1 };

/* Numbers modulo 2^130 - 5, in five limbs of 26 bits. */
typedef struct {
  uint32_t h[5]; /* the sum so far; h[1] may exceed 26 bits by less than 2^6 */
  uint32_t r[9]; /* r[4 + i] is limb i of the key; r[i - 1] is five times that, for the wrap */
} poly1305;

static inline void poly1305_split(uint32_t limbs[5], const uint32_t words[4]) {
  limbs[0] = words[0] & POLY1305_LIMB_MASK;
  limbs[1] = (words[0] >> 26 | words[1] << 6) & POLY1305_LIMB_MASK;
  limbs[2] = (words[1] >> 20 | words[2] << 12) & POLY1305_LIMB_MASK;
  limbs[3] = (words[2] >> 14 | words[3] << 18) & POLY1305_LIMB_MASK;
  limbs[4] = words[3] >> 8;
}

/* Clamps the first half of the key in place. */
static inline void poly1305_init(poly1305 *mac, uint32_t key[4]) {
  key[0] &= 0x0FFFFFFF;
  for (int i = 1; i < 4; i++) key[i] &= 0x0FFFFFFC;
  poly1305_split(mac->r + 4, key);
  for (int i = 1; i < 5; i++) mac->r[i - 1] = 5 * mac->r[4 + i];
  bytes_fill(mac->h, 0, sizeof mac->h);
}

/* h = (h + block + 2^128) r */
static inline void poly1305_block(poly1305 *mac, const uint32_t block[4]) {
  uint32_t sum[5];
  poly1305_split(sum, block);
  sum[4] |= 1 << 24;
  for (int i = 0; i < 5; i++) sum[i] += mac->h[i]; /* < 2^27 + 2^6 */
  uint64_t column = 0;
  for (int k = 0; k < 5; k++) {
    for (int i = 0; i < 5; i++) column += mul_32x32(sum[i], mac->r[4 + k - i]); /* < 2^58 */
    mac->h[k] = (uint32_t)column & POLY1305_LIMB_MASK;
    column >>= 26;
  }
  /* The last column has no wrapped term and r's top limb has 20 bits: the carry is < 2^29 + 2^22.
   */
  uint32_t low = mac->h[0] + 5 * (uint32_t)column;
  mac->h[0] = low & POLY1305_LIMB_MASK;
  mac->h[1] += low >> 26;
}

/* Fills the last block up with zeros. */
static inline void poly1305_absorb_padded(poly1305 *mac, const uint8_t *in, size_t len) {
  for (size_t done = 0; done < len; done += 16) {
    uint32_t block[4] = {0};
    bytes_copy(block, in + done, len - done < 16 ? len - done : 16);
    poly1305_block(mac, block);
  }
}

/* `pad` is the second half of the key. Wipes `mac`. */
static inline void poly1305_final(uint8_t tag[16], poly1305 *mac, const uint32_t pad[4]) {
  /* h < 2p, so h >= p exactly when h + 5 reaches 2^130; and h - p = h + 5 modulo 2^128. */
  uint32_t *h = mac->h, carry = 5;
  for (int i = 0; i < 5; i++) carry = (carry + h[i]) >> 26;
  carry = 5 & ct_mask32(carry);
  for (int i = 0; i < 5; i++) {
    carry += h[i];
    h[i] = carry & POLY1305_LIMB_MASK;
    carry >>= 26;
  }
  uint64_t sum = 0;
  for (size_t i = 0; i < 4; i++) {
    sum += (uint64_t)(h[i] >> 6 * i | h[i + 1] << (26 - 6 * i)) + pad[i];
    store_le32(tag + 4 * i, (uint32_t)sum);
    sum >>= 32;
  }
  curvet_wipe(mac, sizeof *mac);
}

#endif
