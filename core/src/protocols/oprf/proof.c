#include "protocols/oprf/proof.h"

#include "curve25519/constants.h"

enum { TERMS_AT_ONCE = 8 }; /* they share their doublings, for a kilobyte of stack each */

typedef struct {
  uint8_t m[RISTRETTO_BYTES], z[RISTRETTO_BYTES], t2[RISTRETTO_BYTES], t3[RISTRETTO_BYTES];
} transcript;

/* The two parts for an element and its length. */
#define ELEMENT_PARTS(bytes) \
  {TWO_BYTES(RISTRETTO_BYTES)}, { bytes, RISTRETTO_BYTES }

static void weight_seed(uint8_t seed[CURVET_SHA512_SIZE], const oprf_claim *claim) {
  oprf_tag tag;
  curvet_oprf_make_tag(&tag, claim->mode, LITERAL("Seed-"));
  curvet_sha512_state hash;
  curvet_sha512_init(&hash);
  hash_with_length(&hash, claim->b, RISTRETTO_BYTES);
  hash_with_length(&hash, tag.bytes, tag.len);
  curvet_sha512_final(seed, &hash);
}

static void weight(scalar *r, const oprf_claim *claim, const uint8_t seed[CURVET_SHA512_SIZE],
                   size_t index) {
  const message_part parts[] = {{TWO_BYTES(CURVET_SHA512_SIZE)},
                                {seed, CURVET_SHA512_SIZE},
                                {TWO_BYTES(index)},
                                ELEMENT_PARTS(claim->c + index * RISTRETTO_BYTES),
                                ELEMENT_PARTS(claim->d + index * RISTRETTO_BYTES),
                                {LITERAL("Composite")}};
  curvet_oprf_hash_to_scalar(r, claim->mode, parts, sizeof parts / sizeof *parts);
}

/* The weighted sum of `elements`, which are the claim's C or its D. False if one is invalid. */
static bool composite(edwards_point *sum, const oprf_claim *claim, const uint8_t *elements) {
  uint8_t seed[CURVET_SHA512_SIZE];
  weight_seed(seed, claim);
  edwards_set_identity(sum);
  for (size_t index = 0; index < claim->count;) {
    edwards_table tables[TERMS_AT_ONCE];
    scalar weights[TERMS_AT_ONCE];
    edwards_point point;
    size_t terms = 0;
    for (; terms < TERMS_AT_ONCE && index < claim->count; terms++, index++) {
      if (!curvet_ristretto_decode_message(&point, elements + index * RISTRETTO_BYTES))
        return false;
      curvet_edwards25519_make_table(&tables[terms], &point);
      weight(&weights[terms], claim, seed, index);
    }
    curvet_edwards25519_mul_sum(&point, tables, weights, terms);
    curvet_edwards25519_add(sum, sum, &point);
  }
  return true;
}

static void challenge(scalar *c, const oprf_claim *claim, const transcript *t) {
  const message_part parts[] = {ELEMENT_PARTS(claim->b), ELEMENT_PARTS(t->m),
                                ELEMENT_PARTS(t->z),     ELEMENT_PARTS(t->t2),
                                ELEMENT_PARTS(t->t3),    {LITERAL("Challenge")}};
  curvet_oprf_hash_to_scalar(c, claim->mode, parts, sizeof parts / sizeof *parts);
}

void curvet_oprf_prove(uint8_t proof[CURVET_OPRF_PROOF_SIZE], const oprf_claim *claim,
                       const scalar *k, const uint8_t random[CURVET_OPRF_RANDOM_SIZE]) {
  edwards_point m;
  (void)composite(&m, claim, claim->c);
  scalar nonce, response;
  curvet_scalar25519_from_wide(&nonce, random);

  transcript t;
  ristretto_pending pending[3];
  curvet_ristretto_encode(t.m, &m);
  curvet_ristretto_start_mul(&pending[0], t.z, &m, k);
  curvet_ristretto_start_mul(&pending[1], t.t2, NULL, &nonce);
  curvet_ristretto_start_mul(&pending[2], t.t3, &m, &nonce);
  curvet_ristretto_finish(pending, 3);

  challenge(&response, claim, &t);
  curvet_scalar25519_to_bytes(proof, &response);
  curvet_scalar25519_mul(&response, &response, k);
  curvet_scalar25519_sub(&response, &nonce, &response);
  curvet_scalar25519_to_bytes(proof + SCALAR_BYTES, &response);
  curvet_wipe(&nonce, sizeof nonce);
}

/* out = k[0] a + k[1] b */
static void encode_sum(uint8_t out[RISTRETTO_BYTES], const scalar k[2], const edwards_point *a,
                       const edwards_point *b) {
  edwards_table tables[2];
  edwards_point sum;
  curvet_edwards25519_make_table(&tables[0], a);
  curvet_edwards25519_make_table(&tables[1], b);
  curvet_edwards25519_mul_sum(&sum, tables, k, 2);
  curvet_ristretto_encode(out, &sum);
}

curvet_status curvet_oprf_verify(const uint8_t proof[CURVET_OPRF_PROOF_SIZE],
                                 const oprf_claim *claim) {
  edwards_point b, m, z;
  if (!curvet_ristretto_decode_message(&b, claim->b) || !composite(&m, claim, claim->c) ||
      !composite(&z, claim, claim->d)) {
    return CURVET_BAD_POINT;
  }
  scalar c_and_s[2], expected;
  limb valid = curvet_scalar25519_from_bytes(&c_and_s[0], proof) &
               curvet_scalar25519_from_bytes(&c_and_s[1], proof + SCALAR_BYTES);

  transcript t;
  curvet_ristretto_encode(t.m, &m);
  curvet_ristretto_encode(t.z, &z);
  encode_sum(t.t2, c_and_s, &b, &EDWARDS_GENERATOR);
  encode_sum(t.t3, c_and_s, &z, &m);
  challenge(&expected, claim, &t);
  valid &= limbs_equal(expected.limbs, c_and_s[0].limbs, SCALAR_LIMBS);
  return ct_reveal((uint32_t)valid) ? CURVET_OK : CURVET_BAD_SIGNATURE; /* all of it is public */
}
