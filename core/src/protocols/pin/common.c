#include "protocols/pin/common.h"

#include "bls12_381/groups.h"
#include "curvet/hmac.h"

enum { MAX_ITEM_SIZE = 0xFFFF };

size_t curvet_pin_request_size(curvet_pin_mode mode) {
  if (mode == CURVET_PIN_BALANCED) return G1_SIZE;
  return mode == CURVET_PIN_EXPERIMENTAL_UNBALANCED ? 2 * G1_SIZE : 0;
}

size_t curvet_pin_reply_size(curvet_pin_mode mode) {
  if (mode == CURVET_PIN_BALANCED) return G2_SIZE + G1_SIZE;
  return mode == CURVET_PIN_EXPERIMENTAL_UNBALANCED ? GT_SIZE : 0;
}

bool curvet_pin_identity_fits(const curvet_pin_identity *identity) {
  return identity->realm_len <= MAX_ITEM_SIZE && identity->user_len <= MAX_ITEM_SIZE;
}

bool curvet_pin_login_fits(const curvet_pin_login *login) {
  return curvet_pin_identity_fits(&login->identity) && curvet_pin_request_size(login->mode) != 0 &&
         login->channel_binding_len <= MAX_ITEM_SIZE;
}

static message_part length_prefix(uint8_t prefix[2], size_t len) {
  prefix[0] = (uint8_t)(len >> 8);
  prefix[1] = (uint8_t)len;
  return (message_part){prefix, 2};
}

void curvet_pin_client_point(pin_g1 *c, const curvet_pin_identity *identity) {
  uint8_t prefixes[3][2];
  const message_part parts[] = {
      length_prefix(prefixes[0], identity->realm_len),
      {identity->realm, identity->realm_len},
      length_prefix(prefixes[1], identity->user_len),
      {identity->user, identity->user_len},
      length_prefix(prefixes[2], CURVET_PIN_CREDENTIAL_ID_SIZE),
      {identity->credential_id, CURVET_PIN_CREDENTIAL_ID_SIZE},
  };
  g1_map_sswu(c, parts, sizeof parts / sizeof parts[0],
              PIN_LABEL("BLS12381G1_XMD:SHA-256_SSWU_RO_"));
  g1_group.clear_cofactor(c);
}

void curvet_pin_server_point(pin_g2 *s, const uint8_t *realm, size_t realm_len) {
  g2_map_sswu(s, &(message_part){realm, realm_len}, 1,
              PIN_LABEL("BLS12381G2_XMD:SHA-256_SSWU_RO_"));
  g2_group.clear_cofactor(s);
}

bool curvet_pin_nonce(pin_scalar *r, const uint8_t random[NONCE_RANDOM_SIZE]) {
  curvet_bls12_381_scalar_reduce(r, random, NONCE_RANDOM_SIZE);
  return !pin_holds(curvet_bls12_381_scalar_is_zero(r));
}

static void hash_item(curvet_sha256_state *hash, const uint8_t *item, size_t len) {
  uint8_t prefix[2];
  curvet_sha256_update(hash, length_prefix(prefix, len).bytes, sizeof prefix);
  curvet_sha256_update(hash, item, len);
}

void curvet_pin_transcript(uint8_t out[HASH_SIZE], const curvet_pin_login *login,
                           const uint8_t *request, const uint8_t *reply) {
  const bool balanced = login->mode == CURVET_PIN_BALANCED;
  curvet_sha256_state hash;
  curvet_sha256_init(&hash);
  if (balanced) {
    hash_item(&hash, PIN_LABEL("B"));
  } else {
    hash_item(&hash, PIN_LABEL("U"));
  }
  hash_item(&hash, login->identity.realm, login->identity.realm_len);
  hash_item(&hash, login->identity.user, login->identity.user_len);
  hash_item(&hash, login->identity.credential_id, CURVET_PIN_CREDENTIAL_ID_SIZE);
  hash_item(&hash, login->channel_binding, login->channel_binding_len);
  hash_item(&hash, request, G1_SIZE);
  if (balanced) {
    hash_item(&hash, reply, G2_SIZE);
    hash_item(&hash, reply + G2_SIZE, G1_SIZE);
  } else {
    hash_item(&hash, request + G1_SIZE, G1_SIZE);
    hash_item(&hash, reply, GT_SIZE);
  }
  curvet_sha256_final(out, &hash);
}

void curvet_pin_challenge(pin_scalar *r, const uint8_t *label, size_t label_len,
                          const uint8_t transcript[HASH_SIZE]) {
  uint8_t uniform[NONCE_RANDOM_SIZE];
  (void)curvet_expand_message_xmd(uniform, sizeof uniform, &curvet_hash_sha256,
                                  &(message_part){transcript, HASH_SIZE}, 1, label, label_len);
  curvet_bls12_381_scalar_reduce(r, uniform, sizeof uniform);
}

void curvet_pin_derive_keys(pin_keys *keys, const pin_gt *k, const uint8_t *shared) {
  struct {
    uint8_t material[GT_SIZE + G1_SIZE], prk[HASH_SIZE];
  } s;
  curvet_bls12_381_gt_encode(s.material, k);
  const size_t shared_len = shared ? G1_SIZE : 0;
  bytes_copy(s.material + GT_SIZE, shared, shared_len);
  curvet_hmac_sha256(s.prk, keys->transcript, HASH_SIZE, s.material, GT_SIZE + shared_len);
  curvet_hkdf_sha256_expand(keys->client_proof, HASH_SIZE, s.prk, PIN_LABEL("client"));
  curvet_hkdf_sha256_expand(keys->server_proof, HASH_SIZE, s.prk, PIN_LABEL("server"));
  curvet_hkdf_sha256_expand(keys->key, HASH_SIZE, s.prk, PIN_LABEL("session"));
  curvet_wipe(&s, sizeof s);
}

/* No flag is set in the uncompressed form of a point other than the identity. */
void curvet_pin_load_g1(pin_g1 *r, const uint8_t in[2 * G1_SIZE]) {
  g1 *p = (g1 *)r;
  (void)fp_read(&p->x, in);
  (void)fp_read(&p->y, in + G1_SIZE);
  p->z = fp_one;
}

void curvet_pin_load_g2(pin_g2 *r, const uint8_t in[2 * G2_SIZE]) {
  g2 *p = (g2 *)r;
  (void)fp2_read(&p->x, in);
  (void)fp2_read(&p->y, in + G2_SIZE);
  p->z = fp2_one;
}
