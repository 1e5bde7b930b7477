/* Sized for handshakes and short records: one small implementation serves every target. */
#include "curvet/chacha20poly1305.h"

#include "aead/poly1305.h"
#include "base/bytes.h"

enum { TAG_SIZE = CURVET_CHACHA20POLY1305_TAG_SIZE, BLOCK_SIZE = 64, COUNTER = 12 };

CURVET_INLINE uint32_t rotate(uint32_t x, int bits) { return x << bits | x >> (32 - bits); }

CURVET_INLINE void quarter_round(uint32_t x[16], int a, int b, int c, int d) {
  x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16);
  x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12);
  x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8);
  x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7);
}

static void chacha_init(uint32_t input[16], const uint8_t *key, const uint8_t *nonce) {
  static const uint8_t TAG[] = "expand 32-byte k";
  for (size_t i = 0; i < 4; i++) input[i] = load_le32(TAG + 4 * i);
  for (size_t i = 0; i < 8; i++) input[4 + i] = load_le32(key + 4 * i);
  input[COUNTER] = 0;
  for (size_t i = 0; i < 3; i++) input[13 + i] = load_le32(nonce + 4 * i);
}

static void chacha_block(uint32_t x[restrict 16], const uint32_t input[restrict 16]) {
  bytes_copy(x, input, BLOCK_SIZE);
  for (int round = 0; round < 20; round += 2) {
    quarter_round(x, 0, 4, 8, 12);
    quarter_round(x, 1, 5, 9, 13);
    quarter_round(x, 2, 6, 10, 14);
    quarter_round(x, 3, 7, 11, 15);
    quarter_round(x, 0, 5, 10, 15);
    quarter_round(x, 1, 6, 11, 12);
    quarter_round(x, 2, 7, 8, 13);
    quarter_round(x, 3, 4, 9, 14);
  }
  for (int i = 0; i < 16; i++) x[i] += input[i];
}

/* Encrypts from block 1 on; block 0 keys Poly1305. */
static void chacha_xor(uint8_t *out, uint32_t input[16], const uint8_t *in, size_t len) {
  uint32_t stream[16];
  input[COUNTER] = 0;
  for (size_t done = 0; done < len; done += BLOCK_SIZE) {
    input[COUNTER]++;
    chacha_block(stream, input);
    size_t step = len - done < BLOCK_SIZE ? len - done : BLOCK_SIZE;
    for (size_t i = 0; i < step; i++) out[done + i] = in[done + i] ^ ((const uint8_t *)stream)[i];
  }
  curvet_wipe(stream, sizeof stream);
}

static void authenticate(uint8_t tag[TAG_SIZE], uint32_t input[16], const uint8_t *ad,
                         size_t ad_len, const uint8_t *ciphertext, size_t len) {
  uint32_t key[16];
  input[COUNTER] = 0;
  chacha_block(key, input);

  poly1305 mac;
  uint8_t lengths[16];
  store_le64(lengths, ad_len);
  store_le64(lengths + 8, len);
  poly1305_init(&mac, key);
  poly1305_absorb_padded(&mac, ad, ad_len);
  poly1305_absorb_padded(&mac, ciphertext, len);
  poly1305_absorb_padded(&mac, lengths, sizeof lengths);
  poly1305_final(tag, &mac, key + 4);
  curvet_wipe(key, sizeof key);
}

void curvet_chacha20poly1305_seal(uint8_t *out, const uint8_t key[CURVET_CHACHA20POLY1305_KEY_SIZE],
                                  const uint8_t nonce[CURVET_CHACHA20POLY1305_NONCE_SIZE],
                                  const uint8_t *ad, size_t ad_len, const uint8_t *plaintext,
                                  size_t len) {
  uint32_t input[16];
  chacha_init(input, key, nonce);
  chacha_xor(out, input, plaintext, len);
  authenticate(out + len, input, ad, ad_len, out, len);
  curvet_wipe(input, sizeof input);
}

curvet_status curvet_chacha20poly1305_open(uint8_t *out,
                                           const uint8_t key[CURVET_CHACHA20POLY1305_KEY_SIZE],
                                           const uint8_t nonce[CURVET_CHACHA20POLY1305_NONCE_SIZE],
                                           const uint8_t *ad, size_t ad_len, const uint8_t *sealed,
                                           size_t sealed_len) {
  if (sealed_len < TAG_SIZE) return CURVET_BAD_TAG;
  size_t len = sealed_len - TAG_SIZE;
  uint32_t input[16];
  uint8_t tag[TAG_SIZE];
  chacha_init(input, key, nonce);
  authenticate(tag, input, ad, ad_len, sealed, len);
  bool authentic = curvet_equal(tag, sealed + len, TAG_SIZE);
  if (authentic) chacha_xor(out, input, sealed, len);
  curvet_wipe(tag, sizeof tag);
  curvet_wipe(input, sizeof input);
  return authentic ? CURVET_OK : CURVET_BAD_TAG;
}
