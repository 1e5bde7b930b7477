/* The client's half of RFC 9497. */
#include "curvet/oprf.h"

#include "export.h"

curvet_status WASM_EXPORT(oprf_blind)(uint8_t *blind, uint8_t *blinded, curvet_oprf_mode mode,
                                      const uint8_t *input, size_t input_len,
                                      const uint8_t *random) {
  return curvet_oprf_blind(blind, blinded, mode, input, input_len, random);
}

curvet_status WASM_EXPORT(oprf_finalize)(uint8_t *outputs, curvet_oprf_mode mode,
                                         const curvet_oprf_input *inputs, const uint8_t *blinds,
                                         const uint8_t *blinded, const uint8_t *evaluated,
                                         size_t count, const uint8_t *proof,
                                         const uint8_t *public_key, const uint8_t *info,
                                         size_t info_len) {
  return curvet_oprf_finalize(outputs, mode, inputs, blinds, blinded, evaluated, count, proof,
                              public_key, info, info_len);
}
