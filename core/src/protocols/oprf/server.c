#include "protocols/oprf/proof.h"

curvet_status curvet_oprf_derive_key(uint8_t private_key[CURVET_OPRF_SCALAR_SIZE],
                                     curvet_oprf_mode mode,
                                     const uint8_t seed[CURVET_OPRF_SEED_SIZE],
                                     const uint8_t *key_info, size_t key_info_len) {
  if (!oprf_is_mode(mode) || key_info_len > CURVET_OPRF_MAX_INPUT_SIZE) return CURVET_BAD_ARGUMENT;
  scalar k;
  curvet_oprf_derive_scalar(&k, mode, seed, key_info, key_info_len);
  curvet_scalar25519_to_bytes(private_key, &k);
  curvet_wipe(&k, sizeof k);
  return CURVET_OK;
}

curvet_status curvet_oprf_public_key(uint8_t public_key[CURVET_OPRF_ELEMENT_SIZE],
                                     const uint8_t private_key[CURVET_OPRF_SCALAR_SIZE]) {
  scalar k;
  bool usable = curvet_oprf_read_scalar(&k, private_key);
  if (!usable) curvet_wipe(&k, sizeof k); /* zero gives zeros */
  curvet_ristretto_mul_to_bytes(public_key, NULL, &k);
  curvet_wipe(&k, sizeof k);
  return usable ? CURVET_OK : CURVET_BAD_SCALAR;
}

typedef struct {
  scalar proven; /* the private key, plus any tweak */
  scalar factor; /* what elements are multiplied by */
} working_key;

static bool load_key(working_key *key, curvet_oprf_mode mode, const uint8_t *private_key,
                     const uint8_t *info, size_t info_len) {
  if (!curvet_oprf_read_scalar(&key->proven, private_key)) return false;
  key->factor = key->proven;
  if (mode != CURVET_OPRF_MODE_POPRF) return true;
  curvet_oprf_tweak(&key->factor, info, info_len);
  curvet_scalar25519_add(&key->proven, &key->proven, &key->factor);
  curvet_scalar25519_invert(&key->factor, &key->proven);
  return !ct_reveal((uint32_t)scalar_is_zero(&key->proven)); /* the call fails in public */
}

static curvet_status multiply_all(uint8_t *products, const uint8_t *elements, size_t count,
                                  const scalar *k) {
  ristretto_pending pending[RISTRETTO_MAX_PENDING];
  size_t waiting = 0;
  for (size_t i = 0; i < count; i++) {
    edwards_point point;
    if (!curvet_ristretto_decode_message(&point, elements + i * RISTRETTO_BYTES)) {
      curvet_wipe(pending, sizeof pending);
      return CURVET_BAD_POINT;
    }
    curvet_ristretto_start_mul(&pending[waiting++], products + i * RISTRETTO_BYTES, &point, k);
    if (waiting == RISTRETTO_MAX_PENDING || i + 1 == count) {
      curvet_ristretto_finish(pending, waiting);
      waiting = 0;
    }
  }
  return CURVET_OK;
}

curvet_status curvet_oprf_blind_evaluate(uint8_t *evaluated, uint8_t *proof, curvet_oprf_mode mode,
                                         const uint8_t private_key[CURVET_OPRF_SCALAR_SIZE],
                                         const uint8_t *blinded, size_t count, const uint8_t *info,
                                         size_t info_len, const uint8_t *random) {
  if (!oprf_accepts(mode, count, info_len)) return CURVET_BAD_ARGUMENT;
  working_key key;
  curvet_status status = load_key(&key, mode, private_key, info, info_len)
                             ? multiply_all(evaluated, blinded, count, &key.factor)
                             : CURVET_BAD_SCALAR;
  if (status != CURVET_OK) {
    curvet_wipe(evaluated, count * RISTRETTO_BYTES);
    if (mode != CURVET_OPRF_MODE_OPRF) curvet_wipe(proof, CURVET_OPRF_PROOF_SIZE);
  } else if (mode != CURVET_OPRF_MODE_OPRF) {
    oprf_claim claim = oprf_claim_about(mode, blinded, evaluated, count);
    curvet_ristretto_mul_to_bytes(claim.b, NULL, &key.proven);
    curvet_oprf_prove(proof, &claim, &key.proven, random);
  }
  curvet_wipe(&key, sizeof key);
  return status;
}

curvet_status curvet_oprf_evaluate(uint8_t output[CURVET_OPRF_OUTPUT_SIZE], curvet_oprf_mode mode,
                                   const uint8_t private_key[CURVET_OPRF_SCALAR_SIZE],
                                   const uint8_t *input, size_t input_len, const uint8_t *info,
                                   size_t info_len) {
  if (!oprf_accepts(mode, 1, info_len) || input_len > CURVET_OPRF_MAX_INPUT_SIZE) {
    return CURVET_BAD_ARGUMENT;
  }
  working_key key;
  bool usable = load_key(&key, mode, private_key, info, info_len);
  if (usable) {
    edwards_point point;
    curvet_oprf_hash_to_group(&point, mode, input, input_len);
    curvet_oprf_output(output, mode, &point, &key.factor, (curvet_oprf_input){input, input_len},
                       info, info_len);
    curvet_wipe(&point, sizeof point);
  } else {
    curvet_wipe(output, CURVET_OPRF_OUTPUT_SIZE);
  }
  curvet_wipe(&key, sizeof key);
  return usable ? CURVET_OK : CURVET_BAD_SCALAR;
}
