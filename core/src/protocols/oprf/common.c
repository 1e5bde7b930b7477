#include "protocols/oprf/common.h"

#include "base/bytes.h"

void curvet_oprf_make_tag(oprf_tag *tag, curvet_oprf_mode mode, const uint8_t *purpose,
                          size_t len) {
  static const char context[] = "OPRFV1-m-ristretto255-SHA512";
  CURVET_ASSERT(len <= OPRF_MAX_PURPOSE);
  bytes_copy(tag->bytes, purpose, len);
  bytes_copy(tag->bytes + len, context, sizeof context);
  tag->bytes[len + sizeof "OPRFV1-" - 1] = (uint8_t)mode;
  tag->len = len + sizeof context - 1;
}

void curvet_oprf_hash_to_group(edwards_point *r, curvet_oprf_mode mode, const uint8_t *input,
                               size_t input_len) {
  oprf_tag tag;
  curvet_oprf_make_tag(&tag, mode, LITERAL("HashToGroup-"));
  (void)curvet_ristretto_hash(r, input, input_len, tag.bytes, tag.len);
}

static void hash_with_tag(scalar *r, const oprf_tag *tag, const message_part *parts, size_t count) {
  uint8_t uniform[2 * SCALAR_BYTES];
  (void)curvet_expand_message_xmd(uniform, sizeof uniform, &curvet_hash_sha512, parts, count,
                                  tag->bytes, tag->len);
  curvet_scalar25519_from_wide(r, uniform);
  curvet_wipe(uniform, sizeof uniform);
}

void curvet_oprf_hash_to_scalar(scalar *r, curvet_oprf_mode mode, const message_part *parts,
                                size_t count) {
  oprf_tag tag;
  curvet_oprf_make_tag(&tag, mode, LITERAL("HashToScalar-"));
  hash_with_tag(r, &tag, parts, count);
}

void curvet_oprf_tweak(scalar *r, const uint8_t *info, size_t info_len) {
  const message_part parts[] = {{LITERAL("Info")}, {TWO_BYTES(info_len)}, {info, info_len}};
  curvet_oprf_hash_to_scalar(r, CURVET_OPRF_MODE_POPRF, parts, sizeof parts / sizeof *parts);
}

void curvet_oprf_derive_scalar(scalar *r, curvet_oprf_mode mode,
                               const uint8_t seed[CURVET_OPRF_SEED_SIZE], const uint8_t *key_info,
                               size_t key_info_len) {
  oprf_tag tag;
  curvet_oprf_make_tag(&tag, mode, LITERAL("DeriveKeyPair"));
  uint8_t counter = 0;
  const message_part parts[] = {{seed, CURVET_OPRF_SEED_SIZE},
                                {TWO_BYTES(key_info_len)},
                                {key_info, key_info_len},
                                {&counter, 1}};
  do {
    hash_with_tag(r, &tag, parts, sizeof parts / sizeof *parts);
  } while (ct_reveal((uint32_t)scalar_is_zero(r)) && ++counter != 0); /* a zero is discarded */
}

bool curvet_oprf_read_scalar(scalar *r, const uint8_t in[SCALAR_BYTES]) {
  limb canonical = curvet_scalar25519_from_bytes(r, in);
  return ct_reveal((uint32_t)(canonical & ~scalar_is_zero(r))); /* the call fails in public */
}

void curvet_oprf_output(uint8_t output[CURVET_OPRF_OUTPUT_SIZE], curvet_oprf_mode mode,
                        const edwards_point *point, const scalar *k, curvet_oprf_input input,
                        const uint8_t *info, size_t info_len) {
  uint8_t element[RISTRETTO_BYTES];
  curvet_ristretto_mul_to_bytes(element, point, k);
  curvet_sha512_state hash;
  curvet_sha512_init(&hash);
  hash_with_length(&hash, input.bytes, input.len);
  if (mode == CURVET_OPRF_MODE_POPRF) hash_with_length(&hash, info, info_len);
  hash_with_length(&hash, element, sizeof element);
  curvet_sha512_update(&hash, LITERAL("Finalize"));
  curvet_sha512_final(output, &hash);
  curvet_wipe(element, sizeof element);
}

curvet_status curvet_oprf_unblind(uint8_t output[CURVET_OPRF_OUTPUT_SIZE], curvet_oprf_mode mode,
                                  const uint8_t blind[SCALAR_BYTES],
                                  const uint8_t evaluated[RISTRETTO_BYTES], curvet_oprf_input input,
                                  const uint8_t *info, size_t info_len) {
  edwards_point point;
  if (!curvet_ristretto_decode_message(&point, evaluated)) return CURVET_BAD_POINT;
  scalar k;
  bool usable = curvet_oprf_read_scalar(&k, blind);
  if (usable) {
    curvet_scalar25519_invert(&k, &k);
    curvet_oprf_output(output, mode, &point, &k, input, info, info_len);
  }
  curvet_wipe(&k, sizeof k);
  return usable ? CURVET_OK : CURVET_BAD_SCALAR;
}
